"""The base class of the zoo's layers."""

import inspect
from typing import Any

import keras


class ConfigurableLayer(keras.layers.Layer):
    """A layer that is registered for loading and saves its constructor's arguments.

    Subclasses keep each argument in an attribute of the same name.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keras.saving.register_keras_serializable(package="zoo")(cls)

    def get_config(self) -> dict[str, Any]:
        parameters = inspect.signature(type(self)).parameters.values()
        variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        names = [p.name for p in parameters if p.kind not in variadic]
        return super().get_config() | {name: getattr(self, name) for name in names}
