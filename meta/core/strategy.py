"""The base of everything that can be plugged in."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from meta.core.errors import MetaError


class Strategy(BaseModel):
    """A method and its settings. The fields are its command-line options, its help, and its saved record."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            setting = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                known = ", ".join(type(self).model_fields)
                remedy = f"Its settings are: {known}." if known else "It has none."
                raise MetaError(f"{type(self).__name__} has no setting {setting!r}", remedy) from None
            raise MetaError(f"bad setting {setting} of {type(self).__name__}: {fault['msg']}") from None

    def settings(self) -> dict[str, Any]:
        """The fields as JSON values, from which the class makes an equal strategy."""
        return self.model_dump(mode="json")
