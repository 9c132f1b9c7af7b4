"""A loopback server that holds to DeepSeek's API documents. The simulated model, or a script, finds the words."""

import json

from evals.sim.server import Response, error
from manuscripts.prose import estimate_tokens
from tests.support.endpoint import Endpoint

MODELS = ("deepseek-flash", "deepseek-v4-pro")
MOST_OUTPUT = 384 * 1024
THINKING_TOKENS = 6000


class DeepSeek(Endpoint):
    models = MODELS

    def __init__(self, key):
        super().__init__()
        self.key = key
        self.refusals = []
        self.billed = []

    def respond(self, exchange):
        if refusal := self._refusal(exchange):
            self.refusals.append(refusal)
            return error(*refusal, "invalid_request_error")
        super().respond(exchange)
        return self._stream(exchange, exchange.reply)

    def _refusal(self, exchange):
        body, prompt = exchange.body, exchange.asked.system + exchange.asked.user
        json_mode = body.get("response_format", {"type": "text"})["type"]
        if exchange.headers.get("authorization") != f"Bearer {self.key}":
            return 401, "Authentication Fails"
        if body["model"] not in MODELS:
            return 400, f"The supported API model names are {', '.join(MODELS)}, but you passed {body['model']}."
        if not 1 <= body.get("max_tokens", 1) <= MOST_OUTPUT:
            return 400, f"Invalid max_tokens value, the valid range of max_tokens is [1, {MOST_OUTPUT}]"
        if json_mode not in ("text", "json_object"):
            return 400, "This response_format type is unavailable now"
        if json_mode == "json_object" and "json" not in prompt.lower():
            return 400, "Prompt must contain the word 'json' in some form to use 'response_format' of 'json_object'."
        return None

    def _stream(self, exchange, text):
        """It thinks unless told not to, and the thinking comes out of `max_tokens`."""
        body, limit = exchange.body, exchange.body.get("max_tokens", MOST_OUTPUT)
        thinking = 0 if body.get("thinking") == {"type": "disabled"} else min(THINKING_TOKENS, limit)
        said = text[: len(text) * (limit - thinking) // estimate_tokens(text)]
        sent, received = estimate_tokens(exchange.asked.system + exchange.asked.user), thinking + estimate_tokens(said)
        cached = estimate_tokens(exchange.asked.system) // 64 * 64 if self.billed else 0
        usage = {
            "prompt_tokens": sent,
            "completion_tokens": received,
            "total_tokens": sent + received,
            "prompt_cache_hit_tokens": cached,
            "prompt_cache_miss_tokens": sent - cached,
            "completion_tokens_details": {"reasoning_tokens": thinking},
        }
        self.billed.append(usage)
        deltas = [{"role": "assistant", "content": None, "reasoning_content": ""}]
        deltas += [{"content": None, "reasoning_content": 10 * "Let me see now. "}] * (thinking // 40)
        deltas += [{"content": said[at : at + 40], "reasoning_content": None} for at in range(0, len(said), 40)]
        chunks = [{"choices": [{"index": 0, "delta": each, "finish_reason": None}], "usage": None} for each in deltas]
        last = {"index": 0, "delta": {"content": ""}, "finish_reason": "stop" if said == text else "length"}
        chunks.append({"choices": [last], "usage": usage})
        common = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
        lines = [": keep-alive"] * 3 + [f"data: {json.dumps(common | chunk)}" for chunk in chunks] + ["data: [DONE]"]
        return Response("".join(f"{line}\n\n" for line in lines), headers={"Content-Type": "text/event-stream"})
