"""What each part of an input contributes, from a bounded number of removals."""

from collections.abc import Callable

import numpy as np

_BRANCHES = 4


def removal_effects(
    fall_without: Callable[[list[np.ndarray]], np.ndarray], count: int, budget: int
) -> np.ndarray:
    """How far a score falls without each of `count` parts.

    `fall_without` takes groups of part numbers and gives the fall without each group.
    It sees at most `budget` groups in all. If there are more parts than that,
    neighbours are removed together and the groups that matter most are split again;
    the parts of a group that was never split share its effect.
    """
    effects = np.zeros(count)
    if not count:
        return effects
    groups = np.array_split(np.arange(count), count if count <= budget else budget // 2)
    unsplit: list[tuple[float, np.ndarray]] = []
    while groups:
        budget -= len(groups)
        for group, fall in zip(groups, fall_without(groups), strict=True):
            effects[group] = fall / len(group)
            if len(group) > 1:
                unsplit.append((abs(fall), group))
        unsplit.sort(key=lambda entry: entry[0])
        # Half of what is left, so that the best groups can be followed down to parts.
        allowance, groups = max(budget // 2, min(budget, _BRANCHES)), []
        while unsplit and len(groups) + _BRANCHES <= allowance:
            _, group = unsplit.pop()
            groups += np.array_split(group, min(len(group), _BRANCHES))
    return effects
