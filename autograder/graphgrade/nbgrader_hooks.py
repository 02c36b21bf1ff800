"""Gives nbgrader's commands and Formgrader's buttons graphgrade's behaviour."""

from traitlets.config import Config

from graphgrade.integrations import hooks


def use_graphgrade(config: Config) -> None:
    """Call this from nbgrader_config.py."""
    config.GraphgradeHooks.enabled = True
    config.ExportApp.plugin_class = "graphgrade.integrations.nbgrader_export.FinalMarksExporter"
    hooks.install()
