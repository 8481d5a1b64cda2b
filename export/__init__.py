"""Writers and runners."""
