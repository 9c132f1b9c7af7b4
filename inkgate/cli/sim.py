"""The command that serves a simulated model."""

from typing import Annotated

import typer

from evals.sim.model import SimulatedModel
from evals.sim.server import SimServer
from inkgate.cli.arguments import console
from schemas.words import _


def sim(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The loopback port; 0 picks a free one.")] = 0,
    latency: Annotated[float, typer.Option(min=0, help="Seconds that each call takes.")] = 0,
    faults: Annotated[float, typer.Option(min=0, max=1, help="The share of calls that fail.")] = 0,
    plant: Annotated[float, typer.Option(min=0, max=1, help="The share of drafts given a contradiction.")] = 0,
    twins: Annotated[float, typer.Option(min=0, max=1, help="The share given a harmless look-alike of one.")] = 0,
    seed: Annotated[int, typer.Option(help="Makes the text and the faults repeatable.")] = 0,
) -> None:
    """Serve a simulated model on the OpenAI protocol, for rehearsals. Its text is procedural."""
    out = console(context)
    model = SimulatedModel(seed=seed, plant=plant, twins=twins)
    with SimServer(model, port=port, latency=latency, faults=faults) as server:
        out.say(_("A simulated model: it proves the engine, never the writing. Use it with"))
        out.say(f"  OPENAI_BASE_URL={server.url} INKGATE_MODEL=sim")
        server.serve_forever()
