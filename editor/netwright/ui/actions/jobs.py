"""The Tools menu."""

from netwright.ui.actions.action import Menu

JOBS = Menu("&Tools", ())
