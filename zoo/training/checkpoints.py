"""What a run keeps after each epoch, so that it can go on after being killed."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from zoo.atomic import atomic_path
from zoo.errors import UserError
from zoo.training.replicas import from_chief, is_chief

Arrays = list[np.ndarray]

_FILE_NAME = "resume-{}.safetensors"


@dataclasses.dataclass
class Progress:
    """How far a fit has come.

    Attributes:
        history: Each logged value, by epoch.
        best_epoch: Counted from 1; 0 before any was validated.
        has_stopped: Whether the epochs before any refit are over.
        refitted: The finished epochs of the refit.
        seconds: The time spent, as of the last checkpoint.
        best_weights: The trainable weights of the best epoch.
        state: The fitter's state, if this is from a checkpoint.
    """

    history: dict[str, list[float]] = dataclasses.field(default_factory=dict)
    best_epoch: int = 0
    has_stopped: bool = False
    refitted: int = 0
    seconds: float = 0.0
    best_weights: Arrays = dataclasses.field(default_factory=list)
    state: Arrays = dataclasses.field(default_factory=list)

    @property
    def epochs(self) -> int:
        """The finished epochs, before any refit."""
        return len(self.history.get("loss", ()))


@dataclasses.dataclass(frozen=True)
class Checkpoint:
    """One fit's file.

    Attributes:
        folder: The run's, which its fits and its workers share.
        request: The run's `fingerprint`. A file with another is ignored.
        resumes: Whether to read it.
        name: Of the fit.
    """

    folder: Path
    request: str
    resumes: bool
    name: str = "fit"

    @property
    def _path(self) -> Path:
        return self.folder / _FILE_NAME.format(self.name)

    def files(self) -> list[Path]:
        """Those of every fit in the folder."""
        return list(self.folder.glob(_FILE_NAME.format("*")))

    def requests(self) -> set[str]:
        """Those that the folder has checkpoints of."""
        return {_read(path)[0]["request"] for path in self.files()}

    def save(self, progress: Progress, state: Arrays, epochs: int | None) -> None:
        """Replace the file. `epochs` is the setting, if the fit was given it."""
        if not is_chief():
            return
        # While the best weights are the present ones, `state` begins with them.
        is_best = progress.best_epoch == progress.epochs and not progress.refitted
        arrays = [*state, *([] if is_best else progress.best_weights)]
        first = 0 if is_best else len(state)
        notes: dict[str, Any] = {
            "request": self.request,
            "epochs": epochs,
            "progress": vars(progress) | {"best_weights": [], "state": []},
            "state": [0, len(state)],
            "best_weights": [first, first + len(progress.best_weights)],
        }
        named = {str(place): np.asarray(array) for place, array in enumerate(arrays)}
        metadata = {"notes": json.dumps(notes, default=int)}
        with atomic_path(self._path) as draft:
            try:
                safetensors.numpy.save_file(named, draft, metadata)
            except safetensors.SafetensorError as error:
                raise UserError(
                    f"Could not write {self._path}: {error}. Is the disk full? An "
                    "earlier checkpoint is as it was, for --resume."
                ) from error

    def epochs(self) -> int | None:
        """What the fit that `load` would continue was given, if anything."""
        return _read(self._path)[0]["epochs"] if self._is_usable() else None

    def _is_usable(self) -> bool:
        is_there = self.resumes and self._path.exists()
        return is_there and _read(self._path)[0]["request"] == self.request

    def load(self) -> Progress:
        """Where the fit stood; if nowhere, its start."""
        progress = Progress()
        if self._is_usable():
            notes, arrays = _read(self._path, with_arrays=True)
            parts = {
                key: arrays[slice(*notes[key])] for key in ("state", "best_weights")
            }
            progress = Progress(**notes["progress"] | parts)
        here = [float(progress.epochs), float(progress.refitted)]
        if from_chief(here) != here:
            raise UserError(
                f"This worker does not see the chief's checkpoint in {self.folder}. "
                "Give every worker the same data, settings and shared --out."
            )
        return progress

    def remove(self) -> None:
        """Delete those of the whole run."""
        for path in self.files():
            path.unlink()


def _read(path: Path, with_arrays: bool = False) -> tuple[dict[str, Any], Arrays]:
    try:
        with safetensors.safe_open(path, "np") as file:
            places = range(len(file.keys()) if with_arrays else 0)
            notes = json.loads(file.metadata()["notes"])
            return notes, [file.get_tensor(str(place)) for place in places]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path} is damaged, so this run cannot resume. Leave out --resume to "
            "start it again."
        ) from error
