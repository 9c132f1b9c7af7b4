"""Connecting to Temporal, embedded or outside, and preparing its namespace."""

import asyncio
import socket
from datetime import timedelta

from google.protobuf.duration_pb2 import Duration
from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest, ListSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig, ClientConnectConfig
from temporalio.runtime import PrometheusConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from schemas.errors import InkgateError
from schemas.words import _
from workflows.visibility import KEYS

_CONNECT_SECONDS = 10
_CACHE_SECONDS = 15


def outside_temporal() -> ClientConnectConfig | None:
    """The cluster named by `TEMPORAL_ADDRESS` or a Temporal profile, if there is one."""
    try:
        config = ClientConfig.load_client_connect_config()
    except Exception as error:  # The SDK raises a bare RuntimeError, whose text can quote the file's key.
        raise InkgateError(
            _(
                "Temporal's settings cannot be read ({name}). Check the TEMPORAL_* variables and profile.",
                name=type(error).__name__,
            )
        ) from None
    return config if config.get("target_host") else None


async def connect(target: ClientConnectConfig, identity: str | None = None) -> Client:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            client = await Client.connect(**target, identity=identity, data_converter=pydantic_data_converter)
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
    except (RuntimeError, RPCError, TimeoutError, ValueError) as error:
        address, reason = target["target_host"], error.message if isinstance(error, RPCError) else "no answer"
        raise InkgateError(
            _(
                "Temporal at {address} cannot be used ({reason}). Check that it is running, and "
                "TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE if you set them.",
                address=address,
                reason=reason,
            ),
            next_command="inkgate engine status",
        ) from None
    return client


async def namespace_id(client: Client, *, retry: bool = True) -> str:
    request, patience = DescribeNamespaceRequest(namespace=client.namespace), timedelta(seconds=_CONNECT_SECONDS)
    return (await client.workflow_service.describe_namespace(request, retry=retry, timeout=patience)).namespace_info.id


def offer_metrics(address: str) -> None:
    """Before any connection is made. Prometheus can then read the SDK's metrics, and ours, at /metrics."""
    host, __, port = address.rpartition(":")
    try:
        found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)[0][4][0]
        bound = f"[{found}]:{port}" if ":" in str(found) else f"{found}:{port}"
        Runtime.set_default(Runtime(telemetry=TelemetryConfig(metrics=PrometheusConfig(bind_address=bound))))
    except (OSError, ValueError, OverflowError):
        raise InkgateError(
            _(
                "Metrics cannot be offered at {address}. Give an address of this machine and a free port, such as "
                "127.0.0.1:9464.",
                address=address,
            )
        ) from None


async def register_search_attributes(client: Client) -> bool:
    """Return whether they can be used. A cluster may refuse, and chapters run just as well without."""
    operator, namespace = client.operator_service, client.namespace
    wanted = {key.name: IndexedValueType.ValueType(int(key.indexed_value_type)) for key in KEYS}
    try:
        known = (
            await operator.list_search_attributes(ListSearchAttributesRequest(namespace=namespace))
        ).custom_attributes
        if missing := {name: kind for name, kind in wanted.items() if name not in known}:
            await operator.add_search_attributes(
                AddSearchAttributesRequest(namespace=namespace, search_attributes=missing)
            )
        async with asyncio.timeout(_CACHE_SECONDS):
            while not await _knows(client, list(wanted)):
                await asyncio.sleep(0.2)
    except (RPCError, TimeoutError):
        return False
    return all(known[name] == kind for name, kind in wanted.items() if name in known)


async def _knows(client: Client, attributes: list[str]) -> bool:
    """A production server lists new attributes some seconds before it takes them."""
    try:
        await client.count_workflows(" AND ".join(["WorkflowId = '-'", *(f"{name} IS NULL" for name in attributes)]))
    except RPCError as error:
        if error.status != RPCStatusCode.INVALID_ARGUMENT:
            raise
        return False
    return True


async def set_retention(client: Client, days: int) -> None:
    retention = Duration()
    retention.FromTimedelta(timedelta(days=days))
    config = NamespaceConfig(workflow_execution_retention_ttl=retention)
    await client.workflow_service.update_namespace(UpdateNamespaceRequest(namespace=client.namespace, config=config))
