import asyncio
import json

from activities.llm.models import Models
from inkgate.operations import choices
from novel_store.calls.spending import spent
from schemas.user_config import Endpoint, UserConfig
from tests.support.stages import run_stage


async def test_what_a_cancelled_call_had_written_is_counted(stages, book):
    async def write_and_stall(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        chunk = json.dumps({"choices": [{"index": 0, "delta": {"content": "The tide rose. " * 200}}]})
        writer.write(f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {chunk}\n\n".encode())
        await asyncio.sleep(0.5)
        stages.record(choices.decision(stages.chapter, "cancel"))
        await reader.read()
        writer.close()

    stages.record(choices.decision(stages.chapter, "work"))
    async with await asyncio.start_server(write_and_stall, "127.0.0.1") as server:
        endpoint = Endpoint(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
        models = Models(book, UserConfig(models={"default": "slow"}, endpoints={"default": endpoint}))
        assert (await run_stage(book, models, 1)).outcome == "cancelled"
        await models.close()
    assert spent(book).calls == 1 and spent(book).output_tokens > 600
