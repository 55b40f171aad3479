"""The Plugins dialog."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QFontDatabase
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from locuslab.engine import Cancelled, Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import Plugin, children, managing, registry, scaffold, store
from locuslab.host.children import Log
from locuslab.host.registry import CRASHED, DISABLED
from locuslab.host.sources import BUNDLED, FILE
from locuslab.jobs import Job, Task
from locuslab.plugin import capitalised

from ..widgets.controls import label, message_box, styled, tooltip
from ..workers.window_runner import window_runner

_COLUMNS = ("Name", "Version", "State", "Problem types", "Origin")
_MOST_LINES = 5000
_TIDYING = 5.0  # seconds in which a cancelled install may take away its files, when the program exits


class PluginsDialog(QDialog):
    """Lists the plugins, and installs, checks, enables and removes them."""

    changed = Signal()  # the registry must be reloaded, at once
    _logged = Signal(str)  # from the thread that reads a child process

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plugins")
        self._plugins: list[Plugin] = []
        # An install holds a lock and is never abandoned: its child process is ended, and it then returns.
        self._runner = window_runner(self, "plugins", grace=None, exit_wait=_TIDYING)
        self.busy = False
        """Whether an install, an update or a check is under way."""
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHeaderLabels(_COLUMNS)
        self.list.setAccessibleName("Plugins")
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.itemSelectionChanged.connect(self._enable_buttons)
        self.error, self.outcome = label(role="error", wrap=True), label(wrap=True)
        for words in (self.error, self.outcome):
            words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.spec = QLineEdit(placeholderText="A package name, a git URL, or a path")
        self.spec.setAccessibleName("What to install")
        self.spec.setToolTip(tooltip("Whatever pip takes, or a .py file"))
        self.spec.textChanged.connect(self._enable_buttons)
        self.spec.returnPressed.connect(lambda: self.buttons["Install"].click())
        self.log = QPlainTextEdit(
            readOnly=True, maximumBlockCount=_MOST_LINES, placeholderText="The log of an install or a check"
        )
        self.log.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)  # its lines wrap
        self.log.setAccessibleName("Log")
        self.log.setToolTip("What the installer has printed")
        self.log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.buttons: dict[str, QPushButton] = {}
        self._lay_out()
        self._logged.connect(self.log.appendPlainText)
        self.refresh()

    def _button(self, words: str, tip: str, act: Callable[[], Any]) -> QPushButton:
        button = self.buttons[words.strip("…")] = QPushButton(words, autoDefault=False)
        button.setToolTip(tooltip(tip))
        button.clicked.connect(lambda: self._guarded(act))
        return button

    def _lay_out(self) -> None:
        make, layout = self._button, QVBoxLayout(self)
        own = (
            make("Enable", "Load it again", lambda: self._set_enabled(True)),
            make("Disable", "Keep it, but do not load it", lambda: self._set_enabled(False)),
            make("Update", "Install it again from where it came", self._update),
            make("Remove", "Take it off this computer", self._remove),
            None,
            make("Reload", "Pick up new and edited .py files in the plugin folder", self._reload),
            make("Open Folder", "A .py file that you put there is a plugin", self._open_folder),
        )
        adding = (
            self.spec,
            make("Install", "Install what is typed here", lambda: self.install(self.spec.text())),
            make("From a Folder…", "Install a package's folder", lambda: self.install(self._ask_folder())),
            make("From a File…", "Install a wheel or a .py file", lambda: self.install(self._ask_file())),
        )
        last = (
            make("New Plugin…", "Write a working plugin to start from", self._new),
            make("Check…", "Run the contract checks on the chosen .py file, or on a folder", self._check),
            self.progress,
            None,
            make("Cancel", "Stop, and leave things as they were", self._runner.cancel_all),
            make("Close", "This cancels what is running", self.close),
        )
        trust = label(managing.TRUST, "faint", wrap=True)
        for part in (
            self.list,
            self.error,
            own,
            label("Install a plugin", "heading"),
            trust,
            adding,
            self.log,
            self.outcome,
            last,
        ):
            if isinstance(part, QWidget):
                layout.addWidget(part, 5 if part is self.list else 3 if part is self.log else 0)
                continue
            layout.addLayout(row := QHBoxLayout())
            for widget in part:
                if widget is None:
                    row.addStretch()
                else:
                    row.addWidget(widget)
        self.resize(860, 600)

    @property
    def chosen(self) -> Plugin | None:
        items = self.list.selectedItems()
        return self._plugins[self.list.indexOfTopLevelItem(items[0])] if items else None

    def refresh(self, choose: str = "") -> None:
        choose = choose or (self.chosen.name if self.chosen else next(iter(registry().failures), ""))
        self.list.clear()
        self._plugins = registry().plugins
        for plugin in self._plugins:
            cells = [plugin.name, plugin.version, plugin.state.capitalize(), ", ".join(plugin.types), plugin.origin]
            item = QTreeWidgetItem(self.list, cells)
            for column, words in enumerate(cells):
                item.setToolTip(column, tooltip(plugin.error or words))
            if plugin.error:
                item.setForeground(_COLUMNS.index("State"), self.palette().brightText())
            if plugin.name == choose:
                self.list.setCurrentItem(item)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        plugin = self.chosen
        third_party = plugin is not None and plugin.source.origin != BUNDLED
        allowed = {
            "Enable": plugin and plugin.state in (DISABLED, CRASHED),
            "Disable": plugin and third_party and plugin.state != DISABLED,
            "Update": plugin and managing.spec_of(plugin),
            "Remove": plugin and plugin.source.place,
            "Install": self.spec.text().strip(),
        }
        for name, button in self.buttons.items():
            button.setEnabled(
                self.busy if name == "Cancel" else name == "Close" or (not self.busy and bool(allowed.get(name, True)))
            )
        self.progress.setVisible(self.busy)
        self.error.setText(plugin.error if plugin else "")
        self.error.setVisible(bool(self.error.text()))

    def _say(self, words: str, failed: bool = False) -> None:
        styled(self.outcome, "error" if failed else "").setText(words)
        self.outcome.style().polish(self.outcome)

    def _guarded(self, act: Callable[[], Any]) -> None:
        try:
            act()
        except (StudyError, PluginError, OSError) as error:
            self._say(_sentence(error), failed=True)

    def _reloaded(self, choose: str = "") -> None:
        self.changed.emit()
        self.refresh(choose)

    def _reload(self) -> None:
        self._reloaded()
        self._say("Reloaded.")

    def _set_enabled(self, enabled: bool) -> None:
        if plugin := self.chosen:
            managing.set_enabled(plugin, enabled)
            self._reloaded()
            self._say(f"{'Enabled' if enabled else 'Disabled'} {plugin.name}.")

    def _remove(self) -> None:
        if not (plugin := self.chosen):
            return
        box = message_box(
            self,
            QMessageBox.Icon.Question,
            f"Remove {plugin.name}? Your studies stay, but those of its types will not open without it.",
        )
        confirm = box.addButton("Remove", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.exec()
        box.deleteLater()
        if box.clickedButton() is confirm:
            kept = managing.remove(plugin)
            self._reloaded()
            self._say(f"Removed {plugin.name}." + (f" Its file is kept as {kept}." if kept else ""))

    def _open_folder(self) -> None:
        store.folder().mkdir(parents=True, exist_ok=True)
        QDesktopServices.openUrl(QUrl.fromLocalFile(store.folder()))
        self._say(f"The plugin folder is {store.folder()}.")

    def _ask_folder(self) -> str:
        return QFileDialog.getExistingDirectory(self, "A Plugin's Folder")

    def _ask_file(self) -> str:
        return QFileDialog.getOpenFileName(self, "A Plugin's File", "", "Plugins (*.whl *.py *.tar.gz *.zip)")[0]

    def _new(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, "The New Plugin's Name and Place", str(Path.home() / "my-plugin"))
        if name:
            scaffold.new(Path(name))
            self.spec.setText(name)
            self._say(f"Wrote {name}. Press Install to try it, and Update after each edit.")

    def _check(self) -> None:
        source = self.chosen.source if self.chosen else None
        if path := str(source.place) if source and source.origin == FILE else self._ask_folder():
            command = [sys.executable, "-P", "-m", "locuslab", "plugins", "check", path]
            self._start(
                f"Checking {path}…",
                lambda log, control: children.run(command, log, control),
                lambda status: self._say(
                    "Not every check holds: see the log." if status else "Every check holds.", bool(status)
                ),
            )

    def install(self, spec: str) -> None:
        if spec and not self.busy:
            self._start(
                f"Installing {spec}…", lambda log, control: managing.install(spec, log, control), self._installed
            )

    def _update(self) -> None:
        if plugin := self.chosen:
            self._start(
                f"Updating {plugin.name}…", lambda log, control: managing.update(plugin, log, control), self._installed
            )

    def _installed(self, name: str) -> None:
        restart = any(managing.needs_restart(plugin) for plugin in self._plugins if plugin.name == name)
        self.spec.clear()
        self._reloaded(name)
        plugin = registry().plugin(name)
        words = f"Installed {f'{name} {plugin.version}'.strip()}."
        if restart:
            self._say(f"{words} Its libraries were already loaded, so start LocusLab again to use their new versions.")
        else:
            self._say(f"{words} {plugin.error or 'Its problem types are in the New menu.'}", bool(plugin.error))

    def _start(self, words: str, work: Callable[[Log, Control], Any], then: Callable[[Any], None]) -> None:
        """Do some work as a job, and pass its result to `then`."""
        self.busy = True
        self.log.clear()
        self._say(words)
        self._runner.submit(Task(Job(partial(work, self._log)), partial(self._on_end, then)))
        self._enable_buttons()

    def _log(self, line: str) -> None:
        with suppress(RuntimeError):  # the window is gone
            self._logged.emit(line)

    def _on_end(self, then: Callable[[Any], None], task: Task[Any]) -> None:
        self.busy = False
        self._enable_buttons()
        if isinstance(task.error, Cancelled):
            self._say("Cancelled. Nothing has changed.")
        elif task.error:
            self._say(f"{_sentence(task.error)} Nothing has changed.", failed=True)
        else:
            self._guarded(lambda: then(task.result()))

    def done(self, result: int) -> None:
        self._runner.cancel_all()
        super().done(result)

    def stop(self) -> None:
        """Close the dialog and stop its work, for good."""
        self.close()
        self._runner.close()


def _sentence(error: BaseException) -> str:
    words = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    return (words if isinstance(error, StudyError) and error.file else capitalised(words)).rstrip(".") + "."
