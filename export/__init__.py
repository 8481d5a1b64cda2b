"""SavedModel and TFLite files from a classifier, and runners for them."""

from zoo.lazy import lazy_attributes

_HOMES = {
    "load": "export.runners",
    "to_saved_model": "export.saved_model",
    "to_tflite": "export.tflite_writer",
}
__all__ = [*_HOMES]
__getattr__ = lazy_attributes(__name__, _HOMES)
