"""The well-known providers that speak OpenAI's protocol, and an address as an author types it."""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from activities.llm.keys import visible
from schemas.errors import InkgateError
from schemas.words import Words, _, verbatim


@dataclass(frozen=True)
class KnownProvider:
    id: str
    """The name that its endpoint is given."""
    name: Words
    address: str
    region: Literal["china", "world", "local"]


PROVIDERS = (
    KnownProvider("deepseek", verbatim("DeepSeek"), "https://api.deepseek.com/v1", "china"),
    KnownProvider("qwen", _("Qwen (Alibaba Cloud)"), "https://dashscope.aliyuncs.com/compatible-mode/v1", "china"),
    KnownProvider("kimi", _("Kimi (Moonshot)"), "https://api.moonshot.cn/v1", "china"),
    KnownProvider("glm", _("GLM (Zhipu)"), "https://open.bigmodel.cn/api/paas/v4", "china"),
    KnownProvider("doubao", _("Doubao (Volcengine Ark)"), "https://ark.cn-beijing.volces.com/api/v3", "china"),
    KnownProvider("minimax", verbatim("MiniMax"), "https://api.minimaxi.com/v1", "china"),
    KnownProvider("siliconflow", _("SiliconFlow"), "https://api.siliconflow.cn/v1", "china"),
    KnownProvider("openai", verbatim("OpenAI"), "https://api.openai.com/v1", "world"),
    KnownProvider("anthropic", verbatim("Claude (Anthropic)"), "https://api.anthropic.com/v1", "world"),
    KnownProvider(
        "gemini", verbatim("Gemini (Google)"), "https://generativelanguage.googleapis.com/v1beta/openai", "world"
    ),
    KnownProvider("openrouter", verbatim("OpenRouter"), "https://openrouter.ai/api/v1", "world"),
    KnownProvider(
        "qwen-intl", _("Qwen (international)"), "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "world"
    ),
    KnownProvider("zai", verbatim("GLM (Z.ai)"), "https://api.z.ai/api/paas/v4", "world"),
    KnownProvider("ollama", verbatim("Ollama"), "http://127.0.0.1:11434/v1", "local"),
    KnownProvider("lmstudio", verbatim("LM Studio"), "http://127.0.0.1:1234/v1", "local"),
)


def provider_at(address: str) -> KnownProvider | None:
    return next((known for known in PROVIDERS if urlsplit(known.address).netloc == urlsplit(address).netloc), None)


def clean_address(typed: str) -> str:
    """A refusal does not repeat it, since it may be a key in the wrong box."""
    text = visible(typed).strip("\"'“”<>").replace("。", ".")
    with suppress(ValueError):
        url = urlsplit(text if "://" in text else f"//{text}")
        host, path = url.hostname or "", re.sub(r"(?:/chat/completions|/models)?/*$", "", url.path)
        scheme = url.scheme or ("http" if _is_near(host) else "https")
        is_named = url.port or url.scheme or host == "localhost" or re.search(r"\.(?:[a-z]{2,12}|\d+)$", host)
        if host and is_named and scheme in ("http", "https") and text.isprintable() and not re.search(r"[ @?#]", text):
            return f"{scheme}://{url.netloc.lower()}{path}"
    raise InkgateError(
        _("That is not a provider's address. One looks like https://api.example.com/v1, and has no key in it.")
    )


def _is_near(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_private
    return host == "localhost"
