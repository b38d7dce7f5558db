"""Flow balance: what enters each state also leaves it. A flow has a mass on each choice."""

from math import gcd
from typing import Any

from .. import meter
from ..reading import fields
from ..refusal import need
from .model import Model
from .vectors import Vector, read_rationals, scaled


def rounded_net_inflow(model: Model, flow: list[int]) -> list[int]:
    """Each state's inflow, rounded down, less its outflow."""
    net = model.push(flow)
    for s, mass in zip(model.state, flow, strict=True):
        net[s] -= mass
    return net


def net_inflow(model: Model, flow: Vector) -> Vector:
    """Exactly: once each mass is a multiple of its choice's total, nothing is rounded."""
    meter.pay_for_products(model.choices, flow.bits, model.bits)
    totals = {c: model.total(c) for c, mass in enumerate(flow.numerators) if mass}
    lacking = [total // gcd(flow.numerators[c], total) for c, total in totals.items()]
    factor = meter.common_multiple(lacking, model.states)
    net = rounded_net_inflow(model, scaled(flow.numerators, factor))
    return Vector(net, flow.denominator * factor)


def check_balance(model: Model, flow: Vector, where: str) -> None:
    need(net_inflow(model, flow).is_zero(), f"{where} breaks flow balance")


def long_run_occupancy(model: Model, start: Vector, policy: Vector, witness: Any) -> Vector:
    """The long-run frequency of each choice, in any finite model.

    If m = m P and m = start + y P - y, multiplying by the limiting matrix P* gives m = start P*.
    """
    listed = fields(witness, "an occupancy", "stationary", "deviation")
    stationary, deviation = (read_rationals(x, "an occupancy", model.states) for x in listed)
    occupancy = policy * stationary.take(model.state)
    need(net_inflow(model, occupancy).is_zero(), "an occupancy is not stationary")
    reached = start + net_inflow(model, policy * deviation.take(model.state))
    from_the_start = (reached - stationary).is_zero()
    need(from_the_start, "an occupancy is not the long-run distribution from the start")
    return occupancy
