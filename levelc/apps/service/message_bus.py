"""Joining the location monitor to an MQTT broker, which may go away and come back."""

from __future__ import annotations

import json
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from levelc.apps.service.faults import error_json
from levelc.apps.service.location_monitor import ERRORS, MAP, LocationMonitor, Message
from levelc.apps.service.map_messages import MapUpdate
from levelc.base.errors import InputError, LevelcError, printable

_POSITIONS, _STATUS = "positions", "status"
_ONLINE, _OFFLINE = {"online": True}, {"online": False}
_USUAL_PORT, _PASSWORD = 1883, "LEVELC_MQTT_PASSWORD"
_PATIENCE, _KEEP_ALIVE = 10, 15  # Seconds.
_MOST_HELD = 10_000  # Messages that wait for the broker to come back.


def _parsed(address: str) -> tuple[str, int, str | None]:
    """The host, the port and the user. An error doesn't repeat what may hold a password."""
    with suppress(ValueError):
        url = urlsplit(address if "://" in address else f"mqtt://{address}")
        if url.password is not None:
            hints = [f"put it in the environment variable {_PASSWORD}"]
            raise InputError("--mqtt takes no password, since others could read it", hints=hints)
        if url.scheme == "mqtt" and url.hostname and url.port != 0 and url.path in ("", "/"):
            return url.hostname, url.port or _USUAL_PORT, url.username and unquote(url.username)
    raise InputError("--mqtt takes HOST, HOST:PORT or USER@HOST:PORT")


class MessageBus:
    """Connected inside `with`. Paho's thread takes the positions, and connects again at need."""

    def __init__(
        self, address: str, topic: str, monitor: LocationMonitor, tell: Callable[[str], object]
    ) -> None:
        self._host, self._port, user = _parsed(address)
        self._topic, self._monitor, self._tell = topic.rstrip("/"), monitor, tell
        if not self._topic.isprintable() or {*topic} & {*"+#"} or not 0 < len(self._topic) <= 1000:
            raise InputError("--topic takes a name such as `lab/trial_1`, with no + or #")
        self._name = printable(f"the broker at {self._host}, port {self._port}")
        self._lock = threading.Lock()  # Keeps the messages in the order of the monitor's states.
        self._held: deque[Message] = deque(maxlen=_MOST_HELD)
        self._answered, self._refusal = threading.Event(), ""
        self._is_ready = self._is_started = False
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if user:
            client.username_pw_set(user, os.environ.get(_PASSWORD))
        client.will_set(f"{self._topic}/{_STATUS}", json.dumps(_OFFLINE), qos=1, retain=True)
        client.reconnect_delay_set(1, 2)
        client.max_inflight_messages_set(0)  # Or paho would keep a second queue behind ours.
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_subscribe, client.on_message = self._on_subscribe, self._on_message

    def __enter__(self) -> MessageBus:
        try:
            self._client.connect(self._host, self._port, _KEEP_ALIVE)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"can't reach {self._name}: {reason}") from None
        self._client.loop_start()
        if not self._answered.wait(_PATIENCE) or self._refusal:
            self._client.disconnect()
            raise InputError(f"can't use {self._name}: {self._refusal or 'it gave no answer'}")
        self._is_started = True
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._is_started = False
            last = self._send(_STATUS, _OFFLINE) if self._is_ready else None
        if last:
            with suppress(RuntimeError, ValueError):  # The broker has just gone.
                last.wait_for_publish(2)
        elif self._held:
            self._tell(f"warning: {len(self._held):,} messages never reached {self._name}")
        self._client.disconnect()

    def publish(self, update: MapUpdate) -> None:
        with self._lock:
            self._post(self._monitor.on_level(update))

    def _post(self, messages: Iterable[Message]) -> None:
        for topic, content in messages:
            if self._is_ready:
                self._send(topic, content)
            elif topic != MAP:  # Only the latest matters, and that is sent on connecting.
                self._held.append((topic, content))

    def _send(self, topic: str, content: object) -> MQTTMessageInfo:
        is_state = topic in (MAP, _STATUS)
        return self._client.publish(f"{self._topic}/{topic}", json.dumps(content), 1, is_state)

    def _refused(self, reason: str) -> None:
        if self._is_started and reason != self._refusal:
            self._tell(f"warning: can't use {self._name}: {reason}")
        self._refusal = reason
        self._answered.set()

    def _on_connect(self, client: Client, _: Any, flags: Any, code: ReasonCode, *__: Any) -> None:
        if code.is_failure:
            self._refused(str(code).lower())
        else:
            client.subscribe(f"{self._topic}/{_POSITIONS}", qos=1)

    def _on_subscribe(self, client: Client, _: Any, id: int, codes: Any, *__: Any) -> None:
        """By now paho has resent all that was in flight, so no older map can follow this one."""
        if codes[0].is_failure:
            self._refused(f"it doesn't let levelc subscribe to {self._topic}/{_POSITIONS}")
            return
        with self._lock:
            while self._held:
                self._send(*self._held.popleft())
            # A broker that has restarted may have forgotten both.
            self._send(MAP, self._monitor.document)
            self._send(_STATUS, _ONLINE)
            self._is_ready, self._refusal = True, ""
        if self._is_started:
            self._tell(f"{self._name} is back")
        self._answered.set()

    def _on_disconnect(self, *_: Any) -> None:
        was_ready, self._is_ready = self._is_ready, False
        if was_ready and self._is_started:
            self._tell(f"warning: lost {self._name}; trying again until it is back")

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        if message.retain:  # It was left from before we subscribed, so it is out of date.
            return
        with self._lock:
            try:
                self._post(self._monitor.on_position(bytes(message.payload)))
            except LevelcError as fault:
                self._post([(ERRORS, error_json(fault))])
            except RecursionError:  # Anything raised here would end paho's thread.
                self._post([(ERRORS, error_json(InputError("a position is nested too deeply")))])
