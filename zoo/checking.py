"""Holding settings to their type annotations."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import pydantic

from zoo.errors import UserError

Count = Annotated[int, pydantic.Field(gt=0)]
Positive = Annotated[float, pydantic.Field(gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, pydantic.Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, pydantic.Field(ge=0, lt=1)]


_CONFIG = pydantic.ConfigDict(arbitrary_types_allowed=True)


@functools.cache
def _adapter(annotation: object) -> pydantic.TypeAdapter:
    return pydantic.TypeAdapter(tuple[annotation], config=_CONFIG)  # type: ignore[valid-type]


def check_setting(name: str, value: object, annotation: object) -> Any:
    """`value` as its annotation asks for it, or a message that says why not."""
    try:
        return _adapter(annotation).validate_python((value,))[0]
    except pydantic.ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise UserError(f"{name} cannot be {value!r:.60}. {reason}.") from None


def checked[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Check and convert the keyword-only arguments of each call."""

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        for name in kwargs.keys() & (function.__kwdefaults__ or {}).keys():
            annotation = function.__annotations__[name]
            kwargs[name] = check_setting(name, kwargs[name], annotation)
        return function(*args, **kwargs)

    return call
