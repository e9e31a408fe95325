"""Where the settings and the autosaves are kept."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

HOME_VARIABLE = "GMM_EXPLORER_HOME"  # one folder for both, in place of the system's places


def settings_store() -> QSettings:
    if home := _chosen_home():
        return QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
    return QSettings("gmm-explorer", "gmm-explorer")


def autosave_root() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return (_chosen_home() or Path(data) / "gmm-explorer") / "autosave"


def _chosen_home() -> Path | None:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home).absolute() if home else None
