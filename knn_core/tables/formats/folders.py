"""Read each picture's class from the folders that it lies in."""

import re
from collections import defaultdict

Folder = tuple[str, ...]

_PART_OF_A_SPLIT = re.compile(r"(.*[-_ ])?((train|test)(ing)?|val(id(ation)?)?)([-_ ]?(set|data)|\d)?", re.IGNORECASE)


def class_folders(paths: list[str]) -> list[str]:
    """Return the class of each picture, given the pictures' paths.

    The class is "" for a picture outside the class folders, and for every picture if there are fewer than two classes.
    """
    folders = _without_splits([tuple(path.split("/")[:-1]) for path in paths])
    filled = set(folders)
    # A folder that holds all the others is no class. It has a preview, or the test pictures that came without labels.
    loose = {folder for folder in filled if all(_lies_in(other, folder) or _lies_in(folder, other) for other in filled)}
    classes = {folder: _outermost(folder, filled - loose) for folder in filled - loose}
    while len({folder[-1] for folder in classes.values()}) == 1 and min(map(len, classes.values())) > 1:
        classes = {folder: own[:-1] for folder, own in classes.items()}  # cat/images and dog/images become cat and dog
    if len({folder[-1] for folder in classes.values()}) < 2:
        return [""] * len(paths)
    return [classes[folder][-1] if folder in classes else "" for folder in folders]


def _without_splits(folders: list[Folder]) -> list[Folder]:
    """Remove names such as train and test from the paths, so that their pictures are pooled.

    Beside plane and ship, though, train is a class and stays.
    """
    inside: dict[Folder, set[str]] = defaultdict(set)
    for folder in set(folders):
        for depth, name in enumerate(folder):
            inside[folder[:depth]].add(name)
    splits = {parent for parent, names in inside.items() if _are_parts_of_a_split(names)}
    return [
        tuple(name for depth, name in enumerate(folder) if folder[:depth] not in splits or not _is_split_name(name))
        for folder in folders
    ]


def _are_parts_of_a_split(names: set[str]) -> bool:
    return all(map(_is_split_name, names)) or sum(map(_is_split_name, names)) > 1


def _is_split_name(name: str) -> bool:
    return bool(_PART_OF_A_SPLIT.fullmatch(name))


def _lies_in(folder: Folder, outer: Folder) -> bool:
    return folder[: len(outer)] == outer


def _outermost(folder: Folder, filled: set[Folder]) -> Folder:
    """Return the outermost folder on this path that holds pictures, because its subfolders belong to its class."""
    return next(folder[:depth] for depth in range(len(folder) + 1) if folder[:depth] in filled)
