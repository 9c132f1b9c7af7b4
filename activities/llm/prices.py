"""What a model charges: the user's own prices, or else the list prices that come with `genai-prices`."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from activities.llm.dialect import with_profile
from activities.llm.routing import Route
from schemas.lazy import lazy_import
from schemas.user_config import Endpoint, Prices

if TYPE_CHECKING:
    import genai_prices
else:
    genai_prices = lazy_import("genai_prices")

_UNLISTED = ("ollama", "qwen")
"""They serve other makers' models under the same names, at prices that the list does not have."""


@dataclass(frozen=True)
class ListPrices:
    """In US dollars, as they stand at this hour."""

    model: str
    address: str | None
    """With none, the prices are those of the model's maker."""

    def of(self, sent: int, received: int, cached: int = 0) -> float:
        usage = genai_prices.Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=cached)
        return float(genai_prices.calc_price(usage, self.model, provider_api_url=self.address).total_price)


def prices_at(endpoint: Endpoint, model: str) -> Prices | ListPrices | None:
    if own := endpoint.prices.get(model):
        return own
    addresses = [endpoint.base_url] if with_profile(endpoint).provider in _UNLISTED else [endpoint.base_url, None]
    for prices in (ListPrices(model, address) for address in addresses):
        with suppress(LookupError):
            # An entry with no figures is a price that the list does not know.
            if prices.of(0, 1000) or model.endswith(":free"):
                return prices
    return None


def prices_of(chosen: Route) -> Prices | ListPrices | None:
    if chosen.endpoint:
        return prices_at(chosen.endpoint, chosen.model)
    return chosen.command.prices if chosen.command else None
