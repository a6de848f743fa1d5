"""K-nearest neighbours written the slow, obvious way. It shares no code with knn_core."""

import math
from collections import Counter


def distance(a, b, metric, p):
    if metric == "cosine":
        lengths = math.hypot(*a), math.hypot(*b)
        if not all(lengths):
            return 1.0
        chord = math.dist([x / lengths[0] for x in a], [x / lengths[1] for x in b])
        return 0.0 if chord < 1e-14 else chord**2 / 2
    gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
    if metric == "chebyshev":
        return max(gaps)
    power = {"euclidean": 2, "manhattan": 1, "minkowski": p}[metric]
    return math.fsum(gap**power for gap in gaps) ** (1 / power)


def ranked(train, query, metric="euclidean", p=2):
    """(distance, row) for every training row, nearest first, with ties made equal."""
    levelled = []
    for value, row in sorted((distance(point, query, metric, p), row) for row, point in enumerate(train.tolist())):
        tied = levelled and value <= levelled[-1][0] * (1 + 1e-12)
        levelled.append((levelled[-1][0] if tied else value, row))
    return sorted(levelled)


def vote(order, labels, k, weights="uniform", ties="shared", balance=False):
    """The winning label and each label's share."""
    labels = list(labels)
    if ties == "shared":
        edge = order[k - 1][0]
        inside = [(d, row, 1.0) for d, row in order if d < edge]
        tied = [(d, row) for d, row in order if d == edge]
        voters = inside + [(d, row, (k - len(inside)) / len(tied)) for d, row in tied]
    else:
        voters = [(d, row, 1.0) for d, row in order[:k]]
    power = {"uniform": 0, "distance": 1, "squared": 2}[weights]
    if power and voters[0][0] == 0:
        voters, power = [voter for voter in voters if voter[0] == 0], 0
    sizes, tally = Counter(labels), Counter()
    for d, row, share in voters:
        tally[labels[row]] += share / d**power / (sizes[labels[row]] if balance else 1)
    leaders = [label for label in tally if tally[label] >= max(tally.values()) * (1 - 1e-11)]
    precedence = {
        "shared": lambda label: (min(d for d, row, _ in voters if labels[row] == label), label),
        "nearest": leaders.index,
        "first_seen": labels.index,
        "smallest": lambda label: label,
    }[ties]
    return min(leaders, key=precedence), [tally[label] / tally.total() for label in sorted(sizes)]
