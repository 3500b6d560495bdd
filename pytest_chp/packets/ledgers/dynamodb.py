"""The ledger in DynamoDB. A hop is one compressed item, written only if its number is free."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl
from uuid import uuid4

import boto3
import msgspec
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.ledgers.backend import CONNECT_TIMEOUT_S, Stored, explained, numbered, require_version

_VERSION = 1
_KEYS = [{"AttributeName": "scope", "KeyType": "HASH"}, {"AttributeName": "hop", "KeyType": "RANGE"}]
_KEY_TYPES = [
    {"AttributeName": "scope", "AttributeType": "S"},
    {"AttributeName": "hop", "AttributeType": "N"},
]
_MARKER = {"scope": {"S": "format"}, "hop": {"N": "0"}}
_CONFIG = Config(connect_timeout=CONNECT_TIMEOUT_S, retries={"mode": "standard"})
_REMEDY = "Check the URL's region and endpoint, your AWS credentials, and that a hop is under 400 KB."


class DynamoBackend:
    def __init__(self, address: str) -> None:
        self._table, _, query = address.partition("?")
        options = dict(parse_qsl(query))
        if not self._table or set(self._table) & set("/:@") or options.keys() - {"region", "endpoint"}:
            remedy = "Write dynamodb://TABLE?region=REGION, and add &endpoint=URL for a server of your own."
            raise SetupError("the DynamoDB URL cannot be read", remedy)
        self._place = f"dynamodb://{self._table}"
        self._explained = partial(explained, (BotoCoreError, ClientError, ValueError), _REMEDY, self._place)
        with self._explained():
            self._client = boto3.Session().client(
                "dynamodb", options.get("region"), endpoint_url=options.get("endpoint"), config=_CONFIG
            )
            self._set_up()

    def append(self, session_id: str, rows: list[Stored]) -> None:
        writer = {"S": uuid4().hex}
        with self._explained():
            while True:
                query = self._query(session_id) | {"ProjectionExpression": "hop", "ScanIndexForward": False}
                last = self._client.query(**query, Limit=1)["Items"]
                hop = int(last[0]["hop"]["N"]) + 1 if last else 0
                body = {"B": zlib.compress(msgspec.json.encode(numbered(rows, hop)))}
                with suppress(self._client.exceptions.ConditionalCheckFailedException):
                    self._client.put_item(
                        TableName=self._table,
                        Item={
                            "scope": _scope(session_id),
                            "hop": {"N": str(hop)},
                            "body": body,
                            "writer": writer,
                        },
                        # The client repeats a request whose reply was lost, and that must not add a hop.
                        ConditionExpression="attribute_not_exists(hop) OR writer = :writer",
                        ExpressionAttributeValues={":writer": writer},
                    )
                    return

    def read(self, session_id: str | None) -> list[Stored]:
        with self._explained():
            bodies = [item["body"]["B"] for item in self._items(session_id) if "body" in item]
        return [row for body in bodies for row in msgspec.json.decode(zlib.decompress(body))]

    def delete(self, session_id: str) -> None:
        with self._explained():
            for item in self._items(session_id):
                self._client.delete_item(TableName=self._table, Key={key: item[key] for key in _MARKER})

    def _set_up(self) -> None:
        errors, table = self._client.exceptions, {"TableName": self._table}
        try:
            self._client.describe_table(**table)
        except errors.ResourceNotFoundException:
            with suppress(errors.ResourceInUseException):  # Another process got there first.
                self._client.create_table(
                    **table, KeySchema=_KEYS, AttributeDefinitions=_KEY_TYPES, BillingMode="PAY_PER_REQUEST"
                )
        self._client.get_waiter("table_exists").wait(**table, WaiterConfig={"Delay": 1, "MaxAttempts": 120})
        if self._client.describe_table(**table)["Table"]["KeySchema"] != _KEYS:
            raise SetupError("this table is not a ledger", "Give the ledger a table of its own.", self._place)
        if marker := self._client.get_item(**table, Key=_MARKER, ConsistentRead=True).get("Item"):
            require_version(int(marker["version"]["N"]), _VERSION, self._place)
        else:
            self._client.put_item(**table, Item=_MARKER | {"version": {"N": str(_VERSION)}})

    def _items(self, session_id: str | None) -> Iterator[dict[str, Any]]:
        if session_id is None:
            pages = self._client.get_paginator("scan").paginate(TableName=self._table, ConsistentRead=True)
        else:
            pages = self._client.get_paginator("query").paginate(**self._query(session_id))
        return (item for page in pages for item in page["Items"])

    def _query(self, session_id: str) -> dict[str, Any]:
        return {
            "TableName": self._table,
            "KeyConditionExpression": "#scope = :scope",
            "ExpressionAttributeNames": {"#scope": "scope"},
            "ExpressionAttributeValues": {":scope": _scope(session_id)},
            "ConsistentRead": True,
        }


def _scope(session_id: str) -> dict[str, str]:
    return {"S": f"session {session_id}"}
