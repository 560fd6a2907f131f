"""Keeps the old import path of the rule on actions."""

from link_harvest.retrieve.actions import is_action

__all__ = ["is_action"]
