"""Kafka from asyncio. Records may be lost, repeated or reordered: heartbeats find that out."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

import confluent_kafka as kafka

from app.errors import Unavailable
from app.logs import warn_seldom
from app.settings import Kafka
from app.tasks import every

Partition = tuple[str, int]

# A client can stay wedged on what it knew of a cluster that has since been replaced.
REPLACE_CLIENT_AFTER = 15.0
MOST_POLLED = 500


def _config(settings: Kafka) -> dict[str, Any]:
    config: dict[str, Any] = {
        "bootstrap.servers": settings.bootstrap,
        "security.protocol": ("SASL_" if settings.username else "")
        + ("SSL" if settings.tls.enabled else "PLAINTEXT"),
        "reconnect.backoff.max.ms": 1_000,
        "topic.metadata.refresh.interval.ms": 5_000,
        "socket.keepalive.enable": True,
        "socket.nagle.disable": True,
        "logger": logging.getLogger("kafka"),
    }
    if settings.tls.enabled:
        # "probe" looks where Linux systems keep their roots, which the wheel's own OpenSSL does not know.
        config["ssl.ca.location"] = str(settings.tls.ca_file or "probe")
    if settings.username and settings.password:
        config["sasl.mechanism"] = "PLAIN"
        config["sasl.username"] = settings.username
        config["sasl.password"] = settings.password.get_secret_value()
    return config


class Producer:
    def __init__(self, settings: Kafka, topic: str) -> None:
        self._config = _config(settings) | {
            "acks": "all",
            "linger.ms": 2,
            "message.timeout.ms": 3_000,
            "error_cb": self._note_refusal,
        }
        self._refusal: str | None = None
        self._topic = topic
        self._client = kafka.Producer(self._config)
        self._failing_since: float | None = None
        self._failed_at = 0.0

    @property
    def up(self) -> bool:
        """As far as recent records show."""
        return not self._failing_since or time.monotonic() - self._failed_at > 5

    def offer(self, partition: int, key: str, value: bytes) -> None:
        """Neither waits nor fails."""
        with suppress(Unavailable):
            self._produce(partition, key, value, self._note)

    async def send(self, partition: int, key: str, value: bytes) -> None:
        """Returns once Kafka holds the record."""
        outcome: list[object] = []

        def delivered(error: object, message: object) -> None:
            self._note(error, message)
            outcome.append(error)

        self._produce(partition, key, value, delivered)
        client, pause = self._client, 0.004
        while not outcome:
            await asyncio.sleep(pause)
            client.poll(0)
            pause = min(2 * pause, 0.1)
        if outcome[0]:
            raise Unavailable(f"Kafka did not take a record: {self._refusal or outcome[0]}")

    async def watch(self) -> None:
        async def poll() -> None:
            self._client.poll(0)
            if self._failing_since and self._failed_at - self._failing_since > REPLACE_CLIENT_AFTER:
                self._client, self._failing_since = kafka.Producer(self._config), self._failed_at

        try:
            await every(0.2, poll)
        finally:
            self._client.flush(1)

    def _produce(self, partition: int, key: str, value: bytes, delivered: Callable[[Any, Any], None]) -> None:
        try:
            self._client.produce(self._topic, value, key, partition, on_delivery=delivered)
        except (BufferError, kafka.KafkaException) as error:
            self._note(error, None)
            raise Unavailable(f"Kafka did not take a record: {error}") from error

    def _note(self, error: object, _: object) -> None:
        if error:
            self._failed_at = time.monotonic()
        else:
            self._refusal = None
        self._failing_since = (self._failing_since or self._failed_at) if error else None

    def _note_refusal(self, error: kafka.KafkaError) -> None:
        """A record only times out, whatever kept it from the broker."""
        if error.code() == kafka.KafkaError._AUTHENTICATION:
            self._refusal = error.str()
        elif error.code() == kafka.KafkaError._SSL:  # The client words both faults as the first.
            self._refusal = (
                f"TLS failed, as with an untrusted CA or a certificate for another name: {error.str()}"
            )


class Record(NamedTuple):
    partition: Partition
    offset: int
    value: bytes


class Consumer:
    """A member of a group, which gets the same partition number of every topic."""

    def __init__(self, settings: Kafka, group: str, topics: Iterable[str]) -> None:
        self._client = kafka.Consumer(
            _config(settings)
            | {
                "group.id": group,
                "partition.assignment.strategy": "range",
                "session.timeout.ms": 6_000,
                "heartbeat.interval.ms": 1_000,
                "auto.offset.reset": "earliest",
                "auto.commit.interval.ms": 1_000,
                "enable.auto.offset.store": False,
                "fetch.queue.backoff.ms": 50,
                "queued.max.messages.kbytes": 16_384,
            }
        )
        self._client.subscribe(list(topics))
        self._thread = ThreadPoolExecutor(1, "kafka")
        self._paused: list[kafka.TopicPartition] = []

    async def poll(self, wanted: bool) -> tuple[set[Partition], list[Record]]:
        """The partitions held now, and records if they are `wanted`. Polling keeps us in the group."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._poll, wanted)

    def done(self, record: Record) -> None:
        """Lets the group's offset pass the record."""
        with suppress(kafka.KafkaException, RuntimeError):  # The partition has gone to another member.
            self._client.store_offsets(offsets=[kafka.TopicPartition(*record.partition, record.offset + 1)])

    def close(self) -> asyncio.Future[None]:
        """Leaves the group, which takes seconds when Kafka is down."""
        closed = asyncio.get_running_loop().run_in_executor(self._thread, self._client.close)
        self._thread.shutdown(wait=False)
        return closed

    def _poll(self, wanted: bool) -> tuple[set[Partition], list[Record]]:
        if not wanted:
            self._paused = self._client.assignment()
            self._client.pause(self._paused)
        elif self._paused:
            self._client.resume(self._paused)
            self._paused = []
        first = self._client.poll(0.2 if wanted else 0.02)
        messages = [first, *self._client.consume(MOST_POLLED - 1, 0)] if first is not None else []
        for error in filter(None, (message.error() for message in messages)):
            warn_seldom("kafka reported an error", error=error.str())
        records = [
            Record(
                (message.topic() or "", message.partition() or 0),
                message.offset() or 0,
                message.value() or b"",
            )
            for message in messages
            if not message.error()
        ]
        return {(held.topic, held.partition) for held in self._client.assignment()}, records
