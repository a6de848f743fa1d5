"""python -m benchmarks [PART [FILE ...]]: all parts, or one. `pages` and `tuning` also take files."""

import os
import platform
import sys
from importlib.metadata import version

from benchmarks import (
    browser,
    classroom,
    crowd,
    engine,
    large,
    limits,
    pages,
    reading,
    regression,
    release,
    tricks,
    tuning,
)

PARTS = {
    "engine": engine.main,
    "tricks": tricks.main,
    "release": release.main,
    "tuning": tuning.main,
    "regression": regression.main,
    "reading": reading.main,
    "browser": browser.main,
    "pages": pages.main,
    "large": large.main,
    "crowd": crowd.main,
    "live": crowd.live,
    "soak": crowd.soak,
    "classroom": classroom.main,
    "limits": limits.main,
}

if len(sys.argv) > 1 and sys.argv[1] not in PARTS:
    sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
packages = ("numpy", "pandas", "streamlit", "scikit-learn", "scipy", "pykdtree", "faiss-cpu")
print(
    f"{os.cpu_count()} cores, Python {platform.python_version()},",
    ", ".join(f"{name} {version(name)}" for name in packages),
)
for name in sys.argv[1:2] or PARTS:
    PARTS[name](*sys.argv[2:])
