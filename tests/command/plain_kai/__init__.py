"""KAI's rules, written plainly and with no shortcut: the reference for the `kai` profile.

It shares no code with the engine, and reads only what the tests' own manifests use.
"""

from .actions import decide
from .model import DEFAULT_ACTIONS, DEFAULT_PLUGINS, Settings

__all__ = ["DEFAULT_ACTIONS", "DEFAULT_PLUGINS", "Settings", "decide"]
