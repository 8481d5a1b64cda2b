"""The order of a run's epochs: to the best one, then a refit, each resumable."""

import dataclasses
from collections.abc import Callable, Sequence

import keras
from keras.callbacks import Callback

from zoo.console import notify
from zoo.training.batching import Encoded
from zoo.training.callbacks import BestEpoch, Deadline, ProgressBar
from zoo.training.checkpoints import Progress
from zoo.training.fitting import Fitter


@dataclasses.dataclass
class Course:
    """The epochs of one run, from wherever `progress` stands.

    Its methods return whether Ctrl-C cut them short.
    """

    fitter: Fitter
    progress: Progress
    deadline: Deadline
    save: Callable[[], None]
    verbose: bool

    def _fit(
        self,
        title: str,
        data: Encoded,
        epochs: range,
        finish_epoch: Callable[[], None],
        own: Sequence[Callback] = (),
        users: Sequence[Callback] = (),
    ) -> bool:
        # An epoch is saved with all that callbacks did to it, and only then announced.
        finish = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: finish_epoch())
        last = [finish, *[ProgressBar(title)] * self.verbose]
        try:
            if epochs:
                self.fitter.fit(data, epochs, [self.deadline, *own, *users, *last])
        except KeyboardInterrupt:
            for callback in (*own, *last):
                callback.on_train_end()
            return True
        return False

    def fit(
        self, data: Encoded, own: list[Callback], users: Sequence[Callback]
    ) -> bool:
        """Train until the best epoch is found, and go back to it."""
        fitter, progress = self.fitter, self.progress
        if progress.state:
            notify(f"Resuming after epoch {progress.epochs}.")
            fitter.continue_from(progress.state)
            progress.has_stopped |= self.deadline.has_passed()

        def finish_epoch() -> None:
            progress.has_stopped = fitter.model.stop_training
            self.save()

        best = BestEpoch(progress, fitter)
        last = progress.epochs if progress.has_stopped else fitter.settings.epochs
        epochs = range(progress.epochs, last)
        interrupted = self._fit(
            "Epoch", data, epochs, finish_epoch, [*own, best], users
        )
        if not progress.epochs:
            raise KeyboardInterrupt
        if not epochs:
            best.on_train_end()
        progress.has_stopped = True
        return interrupted

    def refit(self, data: Encoded) -> bool:
        """Train again on all the data. If that is cut short, keep the best epoch."""
        fitter, progress = self.fitter, self.progress
        if progress.refitted:
            fitter.continue_from(progress.state)
        else:
            fitter.restart()

        def finish_epoch() -> None:
            if not fitter.model.stop_training:
                progress.refitted += 1
                self.save()

        epochs = range(progress.refitted, progress.best_epoch)
        interrupted = self._fit("Refit", data, epochs, finish_epoch)
        if progress.refitted < progress.best_epoch:
            fitter.restore(progress.best_weights)
        return interrupted
