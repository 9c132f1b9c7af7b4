"""Asking the tests' Temporal server about a book's workflows."""

import asyncio
import json

from workers.connection import connect
from workers.home import Home
from workers.identity import workflow_id
from workers.processes import live_server


def with_handle(book, use, target=1):
    async def run():
        client = await connect({"target_host": live_server(Home.current()).address})
        return await use(client, client.get_workflow_handle(workflow_id(book, target)))

    return asyncio.run(run())


def history_of(book, target=1):
    return with_handle(book, lambda _, handle: handle.fetch_history(), target)


def labels(history):
    """What the timeline shows, in order. Of a local activity, that is only its name."""
    shown = []
    for event in history.events:
        summary = json.loads(event.user_metadata.summary.data or '""')
        if event.HasField("marker_recorded_event_attributes"):
            marker = event.marker_recorded_event_attributes.details["data"].payloads[0]
            shown.append(json.loads(marker.data)["activity_type"])
        elif name := event.activity_task_scheduled_event_attributes.activity_type.name:
            shown.append(f"{name} • {summary}")
        elif summary:
            shown.append(summary)
    return shown
