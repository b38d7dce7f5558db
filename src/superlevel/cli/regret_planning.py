"""From the words of `superlevel regret` to a list of trials."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from superlevel.episodic import (
    FAMILIES,
    Adversary,
    Family,
    Reconstruction,
    Robust,
    SweepLearner,
    Trial,
    UnknownCorruption,
    learner_name,
    trials,
)
from superlevel.episodic.comparator import DEFAULT_NODES
from superlevel.errors import InputError
from superlevel.exact.numbers import rational
from superlevel.formats import read_bytes
from superlevel.formats.episodes import load_adversary, read_adversary

_BUILT_IN = {"robust": Robust, "plain": Reconstruction, "unknown": UnknownCorruption}
_EPISODES = (2**12, 2**14, 2**16)
_POWER = re.compile(r"(\d{1,9})(?:\^|\*\*)(\d{1,2})", re.ASCII)


@dataclass(frozen=True)
class UserCode:
    """A class or function in a user's file. The source travels with it to other processes."""

    file: Path
    source: bytes
    name: str

    @property
    def namespace(self) -> Mapping[str, Any]:
        from superlevel.runner.catalogue import Entry

        return Entry(self.file.stem, file=self.file, source=self.source).namespace

    def __call__(self, *arguments: Any) -> Any:
        return self.namespace[self.name](*arguments)


@dataclass(frozen=True)
class UserFamily:
    code: UserCode

    def __call__(self, episodes: int, corruption: Fraction | None) -> Any:
        made = self.code(episodes, corruption)
        return read_adversary(made) if isinstance(made, Mapping) else made


@dataclass(frozen=True, eq=False)
class FileFamily:
    """The one adversary of a file, whatever is asked for."""

    adversary: Adversary

    def __call__(self, episodes: int, corruption: Fraction | None) -> Adversary:
        return self.adversary


def plan(
    adversary: str,
    *,
    learners: Sequence[str],
    presets: Sequence[str],
    episodes: Sequence[str],
    corruption: Sequence[str],
    guess: str | None,
    seeds: range,
    nodes: int | None,
    single: bool,
) -> tuple[list[Trial], tuple[str, ...]]:
    """The trials, and what reading the adversary's file repaired."""
    lengths = [_length(word) for word in _numbers(episodes, "--episodes")]
    targets = [_number(word, "--corruption") for word in _numbers(corruption, "--corruption")]
    named, family = _learners(learners, _words(presets), single), _family(adversary)
    if guess is not None and not any(isinstance(e, Robust | UserCode) for e in named.values()):
        raise InputError(
            "--guess is for the robust learner or your own; plain and unknown take none"
        )
    repairs: tuple[str, ...] = ()
    if isinstance(family, FileFamily):
        if targets or set(lengths) - {family.adversary.episodes}:
            raise InputError(
                f"{adversary} fixes its {family.adversary.episodes} episodes and their corruption; "
                "to vary them, give a function as FILE.py::NAME"
            )
        lengths, repairs = [family.adversary.episodes], family.adversary.repairs
    planned = trials(
        family,
        named,
        episodes=lengths or _EPISODES[: 1 if single else None],
        corruption=targets or [None],
        seeds=seeds,
        guess=None if guess is None else _number(guess, "--guess"),
        nodes=nodes or DEFAULT_NODES,
    )
    if single and len(planned) > 1:
        raise InputError(
            f"a certificate is about one run, and these options make {len(planned)}; give one "
            "learner, preset, length, corruption and seed"
        )
    return planned, repairs


def _words(given: Sequence[str]) -> list[str]:
    return [word.strip() for item in given for word in item.split(",") if word.strip()]


def _numbers(given: Sequence[str], option: str) -> list[str]:
    for item in given:
        if re.search(r"\d,0\d\d(?![\d.])", item):
            raise InputError(f"{option} {item}: commas separate values; write 10000, not 10,000")
    return _words(given)


def _number(word: str, option: str) -> Fraction:
    if power := _POWER.fullmatch(word):
        return Fraction(int(power[1]) ** int(power[2]))
    return rational(word.replace("_", ""), option)


def _length(word: str) -> int:
    if (number := _number(word, "--episodes")).denominator != 1:
        raise InputError(f"--episodes is {word[:40]!r}, which is not a whole number")
    return int(number)


def _learners(
    names: Sequence[str], presets: Sequence[str], single: bool
) -> dict[str, SweepLearner]:
    named: dict[str, SweepLearner] = {}
    for name in dict.fromkeys(_words(names) or ["robust"]):
        if name.lower() in _BUILT_IN:
            default = "certified" if single and name.lower() == "robust" else "practical"
            for preset in map(str.lower, presets or [default]):
                learner = _BUILT_IN[name.lower()](preset=preset)
                named[learner_name(learner)] = learner
        elif _is_code(name):
            code = _code(name, "learner", lambda _, value: hasattr(value, "observe"))
            named[name if code.name in named else code.name] = code
        else:
            raise InputError(_unknown("learner", name, list(_BUILT_IN), "FILE.py::CLASS"))
    if presets and all(isinstance(each, UserCode) for each in named.values()):
        raise InputError("--preset is for the built-in learners, and none is chosen")
    return named


def _family(name: str) -> Family:
    if name.lower() in FAMILIES:
        return FAMILIES[name.lower()]
    if _is_code(name):
        return UserFamily(_code(name, "adversary", lambda key, _: key == "adversary"))
    if Path(name).suffix or Path(name).exists():
        return FileFamily(load_adversary(name))
    raise InputError(_unknown("adversary", name, list(FAMILIES), "FILE.json or FILE.py::FUNCTION"))


def _unknown(kind: str, name: str, known: list[str], otherwise: str) -> str:
    close = "".join(
        f" (did you mean {word}?)" for word in difflib.get_close_matches(name, known, 1)
    )
    return f"there is no {kind} {name[:40]!r}{close}; use {', '.join(known)}, {otherwise}"


def _is_code(name: str) -> bool:
    return name.partition("::")[0].endswith(".py")


def _code(target: str, kind: str, is_default: Callable[[str, Any], bool]) -> UserCode:
    """The name may be left out if the file has just one thing that fits."""
    path, _, name = target.partition("::")
    file, source = Path(path), read_bytes(path)
    namespace = UserCode(file, source, name).namespace
    own = {
        key: value
        for key, value in namespace.items()
        if callable(value) and getattr(value, "__module__", None) == namespace["__name__"]
    }
    fitting = [name] if name else [key for key, value in own.items() if is_default(key, value)]
    if len(fitting) != 1 or not callable(namespace.get(fitting[0])):
        problem = f"has no class or function {name!r}" if name else f"has no obvious {kind}"
        raise InputError(
            f"{path} {problem}; write {path}::NAME, where it defines: {', '.join(own) or 'nothing'}"
        )
    return UserCode(file, source, fitting[0])
