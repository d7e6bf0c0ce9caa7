"""The help for the screen in view."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from .widgets import prose


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Back")]

    def __init__(self, title: str, explanation: str, keys: list[tuple[str, str]]) -> None:
        super().__init__()
        self._help = title, explanation, keys

    def compose(self) -> ComposeResult:
        title, explanation, keys = self._help
        table = Table.grid(padding=(0, 2))
        for key, action in keys:
            table.add_row(Text(key, "bold"), action)
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = f"Help: {title}"
            yield Static(prose(f"{explanation}\n"))
            yield Static(table)
        yield Footer(show_command_palette=False)

    def on_click(self) -> None:
        self.dismiss()
