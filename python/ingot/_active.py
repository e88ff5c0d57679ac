"""The trace that this thread is in, if any."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ingot._tracing.values import Trace


class Active(threading.local):
    trace: Trace | None = None


active = Active()
