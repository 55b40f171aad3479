"""Mend the Windows uninstaller in constructor's NSIS template.

constructor installs pre_uninstall.bat in the installation's folder and looks for it in pkgs, so it never runs. It then
deletes the whole folder, with any studies in it.
"""

from pathlib import Path

_RECIPE = Path(__file__).resolve().parent / "recipe"
_WHOLE_FOLDER = r"""    nsExec::Exec 'cmd.exe /D /C RMDIR /Q /S "$INSTDIR"'

    # In case the last command fails, run the slow method to remove leftover
    RMDir /r /REBOOTOK "$INSTDIR"
"""


def mended(template: str) -> str:
    """The template with both faults mended. Raises `ValueError` if it is not the one that this was written for."""
    changes = {
        r"$INSTDIR\pkgs\pre_uninstall.bat": r"$INSTDIR\pre_uninstall.bat",
        _WHOLE_FOLDER: (_RECIPE / "remove_files.nsh").read_text("utf-8"),
    }
    for old, new in changes.items():
        if old not in template:
            raise ValueError(f"constructor's NSIS template has no {old.strip().splitlines()[0]}")
        template = template.replace(old, new)
    return template
