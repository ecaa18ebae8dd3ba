"""The base of everything that can be plugged in."""

import ast
import inspect
import itertools
import textwrap
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from meta.core.errors import MetaError


class Strategy(BaseModel):
    """A method and its settings. The fields are its command-line options, its help, and its saved record."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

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

    @classmethod
    def help_for(cls, setting: str) -> str:
        """The field's description, or the string below its declaration.

        pydantic can read those strings, but does so when each class is made, which took a tenth of a short run.
        """
        if description := cls.model_fields[setting].description:
            return description
        owner = next(base for base in cls.__mro__ if setting in inspect.get_annotations(base))
        try:
            source: Any = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
        except (OSError, SyntaxError):  # a class that was typed at a prompt has no source
            return ""
        for statements in itertools.pairwise(source.body):
            match statements:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))) if name == setting:
                    return inspect.cleandoc(text)
        return ""

    def settings(self) -> dict[str, Any]:
        """The fields as JSON values, from which the class makes an equal strategy."""
        return self.model_dump(mode="json")
