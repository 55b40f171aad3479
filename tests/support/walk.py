"""A seeded random walk through the real window: python3 installer/launch.py --walk [STEPS] [SEED]

It edits, drags, undoes, cancels, imports, exports, explores, opens and closes, often without waiting for the answer.
After each step nothing may have raised, and nothing may be shown as an answer that is not the present study's.
"""

import faulthandler
import os
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from random import Random

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox

import locuslab
from locuslab.gui.dialogs.palette import menu_actions
from locuslab.gui.form.fields import ChoiceField, FlagField, NameField, SwitchField
from locuslab.gui.form.numbers import NumberField
from locuslab.gui.form.typed import TextField
from locuslab.gui.io.opening import opening
from locuslab.gui.io.questions import Questions
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.memory import collect_at_rest, freeze_libraries
from locuslab.gui.state.preferences import Preferences
from locuslab.host import registry
from locuslab.study import examples
from support.foreign import TEXTS, four_lines, written
from support.pointer import RIGHT, click, key, move, press, release, until
from support.stalls import LONGEST, StallWatch

ODD_TEXTS = ("0", "-1", "1e9", "1e-9", "", "x", "1/0", "2*pi", "1,5", "nan", "<b>", "360")
WEIGHTS = {
    "type": 16,
    "slide": 14,
    "pull": 18,
    "choose": 6,
    "undo": 8,
    "redo": 4,
    "cancel": 5,
    "command": 8,
    "point": 5,
    "sketch": 3,
    "plot": 5,
    "offer": 5,
    "measure": 3,
    "own": 3,
    "example": 6,
    "new": 1.5,
    "reopen": 1.5,
    "close": 1,
    "import": 2,
    "export": 3,
    "explore": 1.5,
    "card": 2,
    "help": 0.5,
}
LATE_LIBRARIES = "matplotlib.backends.backend_pdf", "ezdxf", "trimesh", "mujoco", "scipy.stats", "loky"
"""Only rare steps need these. They take 60 MB, which would pass for a leak if they came in the second half."""
PATIENCE = 10  # seconds
LONGEST_SOLVE = 120  # seconds: it only tells a hang


@cache
def _examples_by_type():
    names = defaultdict(list)
    for name in examples():
        names[locuslab.load(name).type].append(name)
    return names


class Walk:
    def __init__(self, seed, folder, adopt=lambda session: None):
        """`adopt` gets the session of each new window."""
        self.random, self.folder, self._adopt = Random(seed), Path(folder), adopt
        self.log, self.faults, self.types, self.megabytes = [], [], Counter(), []
        self.cancelled = Counter()
        self.window = self._window(next(iter(examples())))
        self.slow = []
        self._answering = QTimer(interval=5)
        self._answering.timeout.connect(self._dismiss)

    def _window(self, source):
        window = Window(opening(source).run(), Preferences())
        window.show()
        QTest.qWaitForWindowExposed(window)
        window.activateWindow()
        self._adopt(window.session)
        return window

    def _dismiss(self):
        """Discard at each question, let an export be written, and give up any other dialog."""
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            if dialog.detailedText():
                self.faults.append(dialog.text() + dialog.detailedText())
            button = dialog.button(QMessageBox.StandardButton.Discard) or dialog.buttons()[0]
            button.click()
        elif isinstance(dialog, QFileDialog) and dialog.windowTitle() == "Export":
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.findChild(QLineEdit).setText(str(self.folder / f"export{Path(dialog.selectedFiles()[0]).suffix}"))
            dialog.accept()
        elif isinstance(dialog, QDialog):
            dialog.reject()

    def run(self, steps):
        hook, sys.excepthook = sys.excepthook, lambda *error: self.faults.append(traceback.format_exception(*error))
        self._answering.start()
        try:
            for name in self.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=steps):
                self.log.append(f"{self.window.session.document.name}: {name}")
                getattr(self, f"_{name}")()
                self._pause()
                self.check()
                self.types[self.window.session.study.type] += 1
                memory = psutil.Process().memory_info()
                self.megabytes.append((memory.rss / 1e6, (memory.rss - getattr(memory, "shared", 0)) / 1e6))
            self.settle()
            self.check()
        except BaseException as error:
            error.add_note("\n".join([*self.log[-15:], self.window.session.study.to_text()]))
            raise
        finally:
            self._answering.stop()
            sys.excepthook = hook

    def end(self):
        self.window.files.may_discard = lambda *question: True
        self.window.close()
        self.window.deleteLater()

    def _pause(self):
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()
        until(lambda: not QApplication.activeModalWidget())
        if self.random.random() < 0.5:
            self.settle()

    def settle(self):
        """Wait for the answer. If that is slow, note the study and open another, as a user would."""
        due = time.monotonic() + PATIENCE
        until(lambda: not self.window.session.busy or time.monotonic() > due)
        if self.window.session.busy:
            self.slow.append(self.window.session.study.to_text())
            self._open("crank-rocker")
            until(lambda: not self.window.session.busy, LONGEST_SOLVE)

    def check(self):
        window, session = self.window, self.window.session
        shown, trouble, frame = session.shown, session.trouble, window.viewport.picture.frame
        assert not self.faults, self.faults
        assert not (trouble and trouble.details), trouble
        assert not session.dragging
        assert session.busy or session.up_to_date or trouble, "an old answer is left standing"
        if session.up_to_date:
            pose = session.study.problem.pose(shown.result, session.cursor) if session.cursor else {}
            ours, its = (study.replace(pose).to_dict() for study in (session.study, shown.study))
            assert ours == its, "the answer is another study's"
        elif not session.busy:
            assert frame.greyed or frame.blank
            assert not any(view.rows.table.rows for view in window.tables.views.values())
        assert session.up_to_date or not any(action.isEnabled() for action in window.commands.exports.values())
        if not session.busy:
            assert window.status.answer.text() == (shown.summary if shown else trouble.message)

    def _field(self, kinds):
        fields = [each for each in self.window.form.fields if isinstance(each, kinds)]
        field = self.random.choice(fields) if fields else None
        self.log[-1] += f" {field.entry.path}" if field else ""
        return field

    def _in_view(self, widget):
        self.window.form.ensureWidgetVisible(widget)
        return widget.isVisible() and widget.isEnabled()

    def _type(self):
        field = self._field(NumberField if self.random.random() < 0.85 else TextField)
        if not (field and self._in_view(field.line)):
            return
        value, text = self.window.session.study.lookup(field.entry.path)[2], self.random.choice(ODD_TEXTS)
        if isinstance(value, float) and self.random.random() < 0.75:
            text = f"{value * self.random.uniform(0.7, 1.4) + self.random.gauss(0, 0.05):.4g}"
        self.log[-1] += f" {text!r}"
        field.line.setFocus()
        field.line.selectAll()
        QTest.keyClick(field.line, Qt.Key.Key_Delete)
        QTest.keyClicks(field.line, text)
        for last in (Qt.Key.Key_Return, Qt.Key.Key_Escape):
            QTest.keyClick(field.line, last)

    def _stroke(self, widget, start, reach):
        """Some strokes are given up with Esc."""
        pixel = np.add(widget.mapTo(self.window, QPoint()).toTuple(), start, dtype=float)  # the widget may be replaced
        press(self.window, pixel)
        for _ in range(self.random.randint(1, 4)):
            pixel += [self.random.gauss(0, reach) for _ in range(2)]
            move(self.window, pixel)
            QApplication.processEvents()
        if self.random.random() < 0.15:
            key(self.window, Qt.Key.Key_Escape)
        release(self.window, pixel)

    def _slide(self):
        if (field := self._field(NumberField)) and self._in_view(field.slider):
            self._stroke(field.slider, (field.slider.knob_x, field.slider.height() / 2), 5)

    def _pull(self):
        viewport = self.window.viewport
        if viewport.groups:
            viewport.choose_group(self.random.choice(viewport.groups))
        views = [view for view in (viewport, *self.window.viewport_panel.canvases) if view.isVisible() and view.handles]
        if views:
            view = self.random.choice(views)
            pixel = view.camera.project(self.random.choice(view.handles).position)[0, :2]
            if (pixel > 0).all() and (pixel < view.size().toTuple()).all():
                self._stroke(view, pixel, 14)

    def _choose(self):
        field = self._field(ChoiceField | NameField | FlagField | SwitchField)
        if isinstance(field, ChoiceField | NameField) and field.choices.count():
            field.choices.setCurrentIndex(self.random.randrange(field.choices.count()))
            field.choices.activated.emit(field.choices.currentIndex())
        elif isinstance(field, FlagField | SwitchField):
            field.box.click()

    def _undo(self):
        self.window.commands.undo.trigger()

    def _redo(self):
        self.window.commands.redo.trigger()

    def _cancel(self):
        self._type()
        self.window.commands.cancel.trigger()

    def _command(self):
        own = self.window.commands
        actions = [own.play, *own.steps, own.solve, own.fit, own.solid, own.snap, own.pin, own.unpin, own.unresolved]
        action = self.random.choice([*actions, *actions, self.random.choice(list(own.themes.values()))])
        self.log[-1] += f" {action.text()}"
        action.trigger()

    def _anywhere(self, widget):
        return [self.random.uniform(0.1, 0.8) * side for side in widget.size().toTuple()]

    def _point(self):
        window = self.window
        tables = [view.viewport() for view in window.tables.views.values()]
        widget = self.random.choice(
            [window.viewport, *tables, *(dock.area.viewport() for dock in window.docks.plots if dock.isVisible())]
        )
        click(window, np.add(widget.mapTo(window, QPoint()).toTuple(), self._anywhere(widget)))

    def _plot(self):
        """Choose or tick any quantity in any plot, or switch one of its scales."""
        dock = self.random.choice(self.window.docks.plots)
        picker = self.random.choice([dock.up, dock.across])
        picker.open()
        options = [option for option, _ in picker.list.rows] if picker.list.isVisible() else []
        picker.list.close()
        if options and (option := self.random.choice(options)).ticked is not None and self.random.random() < 0.5:
            picker.list.ticked.emit(option.key, not option.ticked)
        elif options:
            picker.list.chosen.emit(option.key)
        self.random.choice([*dock.switches.values(), dock.copy_data, self.window.commands.add_plot]).trigger()
        move(dock.area.viewport(), self._anywhere(dock.area))

    def _offer(self):
        """Right-click something in the viewport, and take any offer."""
        viewport = self.window.viewport
        places = [item.position for item in viewport.picture.frame.items if hasattr(item, "position")]
        pixel = viewport.camera.project(self.random.choice(places))[0, :2] if places else np.zeros(2)
        inside = (pixel > 0).all() and (pixel < viewport.size().toTuple()).all()
        click(viewport, pixel if inside and self.random.random() < 0.7 else self._anywhere(viewport), RIGHT)
        offers = [action for _, action in menu_actions(viewport.menu.actions()) if action.isEnabled()]
        opened = viewport.menu.isVisible()
        viewport.menu.close()
        if opened and offers:
            action = self.random.choice(offers)
            self.log[-1] += f" {action.text()}"
            action.trigger()
            QTest.keyClick(viewport.prompt.line, Qt.Key.Key_Escape)

    def _measure(self):
        study = self.window.session.study
        names = quantities = []
        with suppress(locuslab.StudyError):  # a study that is refused has nothing to measure
            offered = study.problem.measurables(study.settings).spelt()
            names, quantities = [*offered.numbers], [*offered.quantities]
        if self.window.commands.measure.isVisible() and names:
            a, b = self.random.choices(names, k=2)
            formula = self.random.choice(
                [f"diff({a}, {b})", f"{a} - drawn({a})", f"sqrt({a})/{b}", f"diff(diff({a}, {b}), {b})", "3"]
                + [f"{each}*{a}" for each in self.random.sample(quantities, min(len(quantities), 2))]
            )
            self.log[-1] += f" {formula}"
            self.window.new_measure()
            line = self.window.form.field("measures").line
            line.insertPlainText(formula)  # QTest has no key for a name such as λ
            for last in (Qt.Key.Key_Return, Qt.Key.Key_Escape, Qt.Key.Key_Escape):
                QTest.keyClick(line, last)

    def _sketch(self):
        viewport, toolbox = self.window.viewport, self.window.viewport_panel.toolbox
        if tools := toolbox.choices:
            places = [viewport.camera.project(handle.position)[0, :2] for handle in viewport.handles]
            places = [pixel for pixel in places if viewport.rect().contains(*pixel.clip(-1, 1e4).astype(int).tolist())]
            tools[name := self.random.choice(list(tools))].trigger()
            self.log[-1] += f" {name}"
            self._stroke(viewport, self.random.choice([*places, self._anywhere(viewport)]), 60)
            self.settle()
            QApplication.processEvents()
            if viewport.prompt.isVisible():
                QTest.keyClick(viewport.prompt.line, Qt.Key.Key_Escape)
            if "Move" in toolbox.choices:  # settling may have opened another study, with other tools or none
                toolbox.choices["Move"].trigger()

    def _own(self):
        if actions := list(self.window.menus.own.actions.values()):
            action = self.random.choice(actions)
            self.log[-1] += f" {action.text()}"
            action.trigger()
            if self.random.random() < 0.5:
                self._interrupt()

    def _example(self):
        """Each type is as likely as another, however many examples it has."""
        self._open(self.random.choice(self.random.choice(list(_examples_by_type().values()))))

    def _interrupt(self):
        """Cancel the jobs at a random moment, or let them run for a second. Then they must all end."""
        jobs, due = self.window.session.jobs, time.monotonic() + self.random.choice([0, 0.02, 0.1, 0.3, 1])
        until(lambda: not jobs.tasks or time.monotonic() > due)
        self.cancelled.update(task.job.title.split()[0] for task in jobs.tasks if task.job.title)
        until(lambda: jobs.cancel_all() or not jobs.tasks, LONGEST_SOLVE)  # the end of one may start another

    def _import(self):
        name = self.random.choice([*TEXTS, "bars.dxf"]).replace("yaml", "urdf")
        self.log[-1] += f" {name}"
        self.window.files.open(four_lines(self.folder / name) if name == "bars.dxf" else written(self.folder, name))
        self._interrupt()
        for dialog in (each for each in self.window.findChildren(Questions) if each.isVisible()):
            box = self.random.choice(dialog.boxes)
            box.activated.emit(self.random.randrange(box.count()))
            self._interrupt()
            with suppress(RuntimeError):  # it has closed by itself
                dialog.accept()
        self.window.activateWindow()

    def _export(self):
        own = self.window.commands
        action = self.random.choice([*own.exports.values(), *own.own_exports.values()])
        self.log[-1] += f" {action.text()}"
        action.trigger()
        self._interrupt()
        assert not self.window.exporting.unfinished
        assert not [*self.folder.glob(".*.tmp")], "a cancelled export has left its file"
        self.window.activateWindow()

    def _explore(self):
        self.window.explore(page := self.random.randrange(3))
        panel = self.window.explorer
        if page:
            panel.pages[page].run.click()
        QTest.qWait(self.random.choice([0, 50, 400]))
        self._interrupt()
        if panel is self.window.explorer:  # a conversion that ends meanwhile opens another study
            panel.closer.click()

    def _card(self):
        if cards := [each for each in self.window.cards.findChildren(QAbstractButton) if each.isVisible()]:
            self.random.choice(cards).click()
            self._interrupt()

    def _help(self):
        self.window.commands.manual_page.trigger()
        self.window.manual.close()
        self.window.activateWindow()

    def _open(self, source):
        before = self.window.session.document
        self.window.files.open(source)
        until(lambda: self.window.session.document is not before)

    def _new(self):
        self.window.files.new(self.random.choice(list(registry().problems)))

    def _reopen(self):
        document = self.window.session.document
        document.save(self.folder / "walk.locus")
        before = document.whole
        self._open(self.folder / "walk.locus")
        until(lambda: not self.window.session.jobs.tasks, LONGEST_SOLVE)  # an earlier conversion may have ended first
        assert self.window.session.study == before

    def _close(self):
        self._type()
        assert self.window.close()
        self.window.deleteLater()
        self.window = self._window(self.random.choice(list(examples())))


def floor_slope(megabytes, part):
    """Fit a line to the least memory of its own in each part of the walk's second half, in kilobytes a step."""
    floors = np.array(megabytes)[:, 1].reshape(-1, part).min(axis=1)
    late = floors[len(floors) // 2 :]
    return 1000 * np.polyfit(part * np.arange(len(late)), late, 1)[0] if len(late) > 1 else np.nan


def stolen_seconds():
    """Give the processor time that a virtual machine's host has withheld so far. It stalls any program."""
    return getattr(psutil.cpu_times(), "steal", 0.0)


def counted_stalls(watch):
    return sorted((each for each in watch.stalls if each[1][0] != "Window.__init__"), reverse=True)


def main(steps=10_000, seed=0):
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOCUSLAB_HOME"] = home
        prepare(QApplication([]))
        walk, began, part = Walk(seed, home, collect_at_rest), time.monotonic(), max(steps // 20, 1)
        freeze_libraries()  # as the application does once its window is up
        watch = StallWatch()
        print("Memory is the least, the median and the most. Its own is without the libraries' files.")
        for done in range(part, steps + 1, part):
            stolen, stalled = stolen_seconds(), len(counted_stalls(watch))
            faulthandler.dump_traceback_later(part + 2 * LONGEST_SOLVE, exit=True)  # a frozen window ends the walk
            walk.run(part)
            for name in LATE_LIBRARIES if done >= steps / 4 else ():
                import_module(name)
            resident, own = np.percentile(walk.megabytes[-part:], [0, 50, 100], axis=0).T.round().astype(int)
            print(
                f"{done:6} steps {time.monotonic() - began:5.0f} s   {resident} MB resident, {own} its own   "
                f"{len(counted_stalls(watch)) - stalled} stalls, {stolen_seconds() - stolen:.1f} s stolen",
                flush=True,
            )
        print(f"Over the second half, the floor of its own rose by {floor_slope(walk.megabytes, part):.1f} kB a step.")
        print("Steps by type:", ", ".join(f"{name} {count}" for name, count in walk.types.most_common()))
        print("Jobs cancelled:", ", ".join(f"{name} {count}" for name, count in walk.cancelled.most_common()))
        print(f"Answers that took more than {PATIENCE} s: {len(walk.slow)}", *walk.slow, sep="\n\n")
        watch.stop()
        stalls = counted_stalls(watch)
        print(f"Stalls of more than {LONGEST} s: {len(stalls)}")
        for seconds, where in stalls[:40]:
            print(f"  {seconds:.2f} s in {' > '.join(where[:9])}")
        walk.end()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
