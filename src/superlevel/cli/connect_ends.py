"""The two sorts of ends that `connect` joins: how they are read, described and saved."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from superlevel import formats, neural, tabular
from superlevel.errors import InputError
from superlevel.exact.numbers import Table, text
from superlevel.files import write_atomically
from superlevel.formats.files import TABLE_SUFFIXES, suffix
from superlevel.formats.networks import other_arrays
from superlevel.tabular import MDP
from superlevel.tabular.chains import checked_discount
from superlevel.tabular.connectedness.paths import best_share

# The network reader refuses the pickled ones with advice.
_NETWORK_SUFFIXES = (".npz", ".safetensors", ".pt", ".pth", ".ckpt", ".bin", ".pkl")


class NetworkOptions(NamedTuple):
    slope: str | None
    features: Path | None
    layout: str | None
    layers: Sequence[str] | None


@dataclass(frozen=True)
class Policies:
    sort: ClassVar[str] = "policies"
    line: ClassVar[str] = "straight line"

    mdp: MDP
    discount: Fraction | None
    path: tabular.PolicyPath
    repairs: list[str]

    def details(self) -> dict[str, Any]:
        return {"unvisited": self.path.unvisited}

    def best(self, rewards: Table, floor: str | None) -> tuple[Fraction, Fraction]:
        """The position that is best for a second reward, and the return under it there."""
        position = self.path.best(rewards, floor=floor)
        return position, self.path.gain(position, rewards)

    def point(self, position: Fraction) -> dict[str, Any]:
        return {"policy": self.path.at(position)}

    def save(self, file: Path, position: Fraction) -> dict[str, Any]:
        if file.suffix.lower() != ".json":
            raise InputError(f"{file}: the name of a saved policy must end in .json")
        rows = [list(map(text, row)) for row in self.path.at(position)]
        return {"saved": write_atomically(file, json.dumps({"policy": rows}) + "\n")}


@dataclass(frozen=True)
class Networks:
    sort: ClassVar[str] = "networks"
    line: ClassVar[str] = "straight line of weights"

    mdp: MDP
    discount: Fraction | None
    path: neural.NetworkPath
    repairs: list[str]
    first_file: str
    options: NetworkOptions

    def details(self) -> dict[str, Any]:
        first = self.path.first
        leaky = f"leaky ReLU of slope {text(first.slope)}" if first.slope else "ReLU"
        activation = leaky if first.depth > 1 else None
        return {"widths": first.widths, "activation": activation, "segments": self.path.segments}

    def best(self, rewards: Table, floor: str | None) -> tuple[Fraction, neural.Bounds]:
        preferred = self.path.end_returns(rewards)
        x = best_share(_lower_ends(*self.path.end_returns()), _lower_ends(*preferred), floor)
        mixed = ((1 - x) * one + x * other for one, other in zip(*preferred, strict=True))
        return self.path.position(x), neural.Bounds(*mixed)

    def point(self, position: Fraction) -> dict[str, Any]:
        return {}

    def save(self, file: Path, position: Fraction) -> dict[str, Any]:
        """The file holds floats, so its own return is worked out again."""
        layout, layers = self.options.layout, self.options.layers
        network = self.path.at(position)
        formats.save_network(file, network, like=self.first_file, layout=layout, layers=layers)
        written = formats.load_network(file, self.mdp, **self.options._asdict())
        return {
            "saved": file,
            "saved_return": neural.value(self.mdp, written, self.discount),
            "copied": other_arrays(file, layout, layers),
        }


def _lower_ends(one: neural.Bounds, other: neural.Bounds) -> tuple[Fraction, Fraction]:
    """Bounds that overlap count as a tie."""
    if max(one.lower, other.lower) <= min(one.upper, other.upper):
        return min(one.lower, other.lower), min(one.lower, other.lower)
    return one.lower, other.lower


Joined = Policies | Networks


def join(
    mdp: MDP, first: str, second: str, discount: str | None, options: NetworkOptions
) -> Joined:
    factor = None if discount is None else checked_discount(discount)
    networks = [Path(end).suffix.lower() in _NETWORK_SUFFIXES for end in (first, second)]
    if all(networks):
        one, other = (
            formats.load_network(end, mdp, **options._asdict()) for end in (first, second)
        )
        joined = neural.connect(mdp, one, other, factor)
        return Networks(mdp, factor, joined, list(mdp.repairs), first, options)
    if any(networks):
        raise InputError("FROM and TO must be two policies or two networks, not one of each")
    if stray := [name for name, value in options._asdict().items() if value is not None]:
        raise InputError(f"--{stray[0]} is for networks, and FROM and TO are policies")
    (start, notes), (end, more) = _policy(first, "FROM", mdp), _policy(second, "TO", mdp)
    repairs = [*mdp.repairs, *notes, *more]
    return Policies(mdp, factor, tabular.connect(mdp, start, end, factor), repairs)


def _policy(given: str, name: str, mdp: MDP) -> tuple[Table, list[str]]:
    if suffix(given) in (".json", *TABLE_SUFFIXES):
        return formats.read_policy(given, mdp)
    if Path(given).suffix and "," not in given:
        raise InputError(f"{given}: {name} must be a .json, .csv, .npz or .safetensors file")
    return mdp.policy(formats.read_actions(given, mdp, name)), []
