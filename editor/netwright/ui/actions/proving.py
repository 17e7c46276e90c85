"""The Run menu."""

from netwright.ui.actions.action import Menu

RUN = Menu("&Run", ())
