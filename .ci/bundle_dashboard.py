"""A wheel carries the dashboard inside the package, so that `knn-lab` works outside a checkout."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleDashboard(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":  # an editable install finds the dashboard in the checkout
            for name in ("app.py", "pages", "data", ".streamlit/config.toml"):
                build_data["force_include"][name] = f"knn_core/_app/{name}"
