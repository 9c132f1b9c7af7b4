"""Timeouts and retries, named once."""

from datetime import timedelta

from temporalio.common import RetryPolicy
from temporalio.workflow import ActivityConfig, LocalActivityConfig

from schemas.workflow import HEARTBEAT_SECONDS

# There is no limit on attempts: an activity decides for itself when a model has failed too often, and what
# is left (a dead worker, a full disk) ends when someone mends it.
_RETRY = RetryPolicy(
    initial_interval=timedelta(milliseconds=500), backoff_coefficient=1.3, maximum_interval=timedelta(seconds=30)
)

# A model call has a deadline of its own. Heartbeats are billed on Temporal Cloud, so they are rare, and notice only
# a machine that has died: a worker that replaces another on the same machine gives its activities up at once.
MODEL_CALL = ActivityConfig(
    start_to_close_timeout=timedelta(hours=12),
    heartbeat_timeout=timedelta(seconds=2 * HEARTBEAT_SECONDS),
    retry_policy=_RETRY,
)
# A local activity may be run again after it has finished, so none of them calls a model.
BOOKKEEPING = LocalActivityConfig(start_to_close_timeout=timedelta(minutes=10), retry_policy=_RETRY)

LONG_WAIT = timedelta(days=30)
"""A chapter that has waited this long for its author simply waits again."""

GRAPH_UPDATE = MODEL_CALL
"""It too may take long, and is tried for as long as it fails."""

NOTIFY = ActivityConfig(start_to_close_timeout=timedelta(minutes=1), retry_policy=RetryPolicy(maximum_attempts=3))
WORKFLOW_TASK = timedelta(seconds=3)
"""A task that a dead worker held is given out again after this long, by when a new worker has only just started."""
LONGEST_HISTORY = 1000
"""Events. A new worker must replay them well within a workflow task, so a longer history is continued as new."""
LOOK_AGAIN = timedelta(minutes=1)
"""How soon a batch notices that a child was terminated, and so will never wake it."""
