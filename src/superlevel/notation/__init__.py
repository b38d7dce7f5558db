"""Lemmas in the field's own notation: `from superlevel.notation import *`.

It exports every annotation and every function of the vocabulary, so a new one needs no line here.
"""

from inspect import isfunction
from typing import TYPE_CHECKING

from superlevel.notation import annotations as _annotations
from superlevel.notation import vocabulary as _vocabulary
from superlevel.notation.annotations import *  # noqa: F403
from superlevel.notation.lemmas import Lemma as Lemma
from superlevel.notation.lemmas import assume as assume
from superlevel.notation.lemmas import cite as cite
from superlevel.notation.lemmas import lemma as lemma
from superlevel.notation.lemmas import step as step
from superlevel.notation.vocabulary import *  # noqa: F403

if TYPE_CHECKING:  # a type checker allows a number in brackets only after Annotated
    from typing import Annotated as PerStep  # type: ignore[assignment]
else:
    __all__ = ["Lemma", "PerStep", "assume", "cite", "lemma", "step"]
    __all__ += [kind.__name__ for kind in _annotations.Kind.__subclasses__()]
    __all__ += [
        name
        for name, value in vars(_vocabulary).items()
        if isfunction(value) and value.__module__ == _vocabulary.__name__ and name[0] != "_"
    ]
