import numpy as np
import pytest

from swarmsift.search import Constraints, Flips
from swarmsift.search.enumeration import all_subsets
from swarmsift.search.keys import SubsetKeys
from tests.search.problems import all_masks, planted, run


def random_case(rng, n_bits=8):
    pins = rng.permutation(n_bits)
    least = int(rng.integers(0, 8))
    return {
        "min_features": least,
        "max_features": max(1, least + int(rng.integers(0, 4))),
        "include": pins[: rng.integers(2)],
        "exclude": pins[n_bits - rng.integers(3) :],
        "widths": rng.integers(1, rng.choice([2, 5]), n_bits),
        "costs": rng.integers(0, 9, n_bits),
        "max_cost": int(rng.choice([6, 12, 99])),
    }


def by_definition(masks, case):
    sizes = masks @ case["widths"]
    within = (sizes >= case["min_features"]) & (sizes <= case["max_features"])
    pinned = masks[:, case["include"]].all(axis=1) & ~masks[:, case["exclude"]].any(axis=1)
    return within & pinned & (masks @ case["costs"] <= case["max_cost"])


def test_feasibility_repair_and_enumeration_agree_with_the_definition():
    rng, masks, n_possible = np.random.default_rng(0), all_masks(8), 0
    for _ in range(200):
        case = random_case(rng)
        expected = by_definition(masks, case)
        if not expected.any():
            with pytest.raises(ValueError, match=r"features|max_cost"):
                Constraints(8, **case)
            continue
        n_possible += 1
        constraints = Constraints(8, **case)
        assert (constraints.feasible(masks) == expected).all()
        rows = np.r_[rng.integers(256, size=12), np.flatnonzero(expected)[:3]]
        repaired = constraints.repair(masks[rows], rng, prefer=masks[rows[0]])
        assert by_definition(repaired, case).all()
        assert (repaired[-1] == masks[rows[-1]]).all()
        flips = Flips(
            masks[rows[rng.choice([0, -1])]], np.array([[a, b] for a in range(8) for b in range(-1, a)])
        )
        assert (constraints.feasible_flips(flips) == by_definition(flips.dense(), case)).all()
        if len(constraints.free):
            listed = constraints.expand(np.concatenate(list(all_subsets(constraints.limits))))
            in_order = masks[expected][np.argsort(masks[expected].sum(axis=1), kind="stable")]
            assert listed.tolist() == in_order.tolist()
    assert 50 < n_possible < 190


@pytest.mark.parametrize("n_bits", [30, 2000])
def test_repair_changes_as_little_as_it_can(n_bits):
    rng = np.random.default_rng(0)
    masks = rng.random((40, n_bits)) < np.linspace(0, 15 / n_bits, 40)[:, None]
    repaired = Constraints(n_bits, 4, 7).repair(masks, rng)
    sizes = masks.sum(axis=1)
    assert (repaired.sum(axis=1) == sizes.clip(4, 7)).all()
    assert ((repaired != masks).sum(axis=1) == abs(sizes - sizes.clip(4, 7))).all()


def test_a_swarm_under_a_tight_bound_builds_on_its_best():
    wanted = [10, 100, 250]
    assert (
        np.flatnonzero(run("bpso", planted(300, wanted), 300, 3000, max_features=3).best).tolist() == wanted
    )


def test_loose_bounds_are_clamped():
    assert Constraints(5, max_features=99, exclude=[0]).max_features == 4


def test_costs_that_meet_the_cap_in_decimal_are_within_it():
    assert Constraints(2, costs=[0.1, 0.2], max_cost=0.3).feasible(np.ones((1, 2), dtype=bool)).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"min_features": 6}, "only 5 columns"),
        ({"min_features": 3, "max_features": 2}, "above max_features"),
        ({"max_features": 0}, "max_features must be"),
        ({"max_features": 2.5}, "whole number"),
        ({"min_features": -1}, "min_features must be"),
        ({"include": [0, 1, 2], "max_features": 2}, "include names 3"),
        ({"include": [1], "exclude": [1]}, "both include and exclude"),
        ({"include": [5]}, "from 0 to 4"),
        ({"exclude": range(5)}, "only 0 columns"),
        ({"max_cost": 1}, "needs costs"),
        ({"costs": [1, 2], "max_cost": 1}, "5 finite numbers"),
        ({"costs": [1, 2, 3, 4, np.nan], "max_cost": 1}, "5 finite numbers"),
        ({"costs": [2] * 5, "max_cost": 1}, "costs at most 1"),
        ({"costs": [2] * 5, "max_cost": 3, "include": [0, 1]}, "cost 4"),
        ({"widths": [2] * 5, "min_features": 3, "max_features": 3}, "from 3 to 3 columns"),
    ],
)
def test_impossible_settings_name_their_cause_in_one_line(settings, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        Constraints(5, **settings)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("n_bits", [5, 64, 65, 128, 1000])
def test_flips_and_masks_have_the_same_keys_and_sizes(n_bits):
    rng = np.random.default_rng(n_bits)
    for widths in (np.ones(n_bits, dtype=int), rng.integers(1, 4, n_bits)):
        identify = SubsetKeys(widths).identify
        bits = np.array([rng.choice(n_bits + 1, 3, replace=False) - 1 for _ in range(200)])
        flips = Flips(rng.random(n_bits) < 0.5, bits)
        keys, sizes = identify(flips)
        assert (keys, sizes) == identify(flips.dense())
        assert sizes == (flips.dense() @ widths).tolist()
        assert len(set(keys)) == len(np.unique(flips.dense(), axis=0))
        assert identify(flips[0][None]) == (keys[:1], sizes[:1])


def test_a_mask_is_not_taken_for_indices():
    with pytest.raises(ValueError, match="not a mask"):
        Constraints(3, include=[False, False, True])
