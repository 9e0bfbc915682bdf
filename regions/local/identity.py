"""The local regions' identity provider, and their other secrets. None has a default."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from jwt.algorithms import ECAlgorithm

from app.errors import Failure
from regions.local.files import write

ISSUER = "everfeed-local"
AUDIENCE = "everfeed"
TOKEN_SECONDS = 7 * 86_400
_SHARED_SECRETS = {"cursor": "cursor.key", "operator": "operator.token", "webhook": "webhook_secret"}


@dataclass(frozen=True)
class Identity:
    home: Path

    def file(self, name: str) -> Path:
        return self.home / "secrets" / name

    @property
    def jwks_file(self) -> Path:
        return self.file("jwks.json")

    @property
    def cursor_key(self) -> str:
        return self._read("cursor.key")

    @property
    def operator_token(self) -> str:
        return self._read("operator.token")

    def operator_tokens(self) -> list[str]:
        """The current one, and then those that a region may hold until a rotation has restarted it."""
        former = self._former_tokens.read_text().split() if self._former_tokens.exists() else []
        return [self.operator_token, *former]

    @property
    def webhook_secret(self) -> str:
        return self._read("webhook_secret")

    @property
    def storage_key(self) -> str:
        return self._read("storage.key")

    @property
    def cdn_private_key(self) -> str:
        return self._read("cdn.key")

    @property
    def cdn_public_key(self) -> str:
        return self._read("cdn.pub")

    def create(self) -> None:
        """Makes fresh keys, unless there are some."""
        if not self.file("signing.key").exists():
            self._create_for_users()
        if not self.file("storage.key").exists():
            self._create_for_media()

    def rotate_signing_key(self, overlap: bool) -> None:
        """With `overlap`, the key that has signed until now stays published."""
        current = json.loads(self._read("signing.key"))
        self._sign_anew([{name: value for name, value in current.items() if name != "d"}] if overlap else [])

    @contextmanager
    def rotating(self, kind: str) -> Iterator[None]:
        """Replaces a secret. The block restarts whatever holds the old one."""
        if kind == "operator":
            write(self._former_tokens, "\n".join(self.operator_tokens()))
        write(self.file(_SHARED_SECRETS[kind]), secrets.token_hex(32))
        yield
        self._former_tokens.unlink(missing_ok=True)

    @property
    def _former_tokens(self) -> Path:
        return self.file("operator.former")

    def _create_for_media(self) -> None:
        key = rsa.generate_private_key(65537, 2048)
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
        write(self.file("cdn.key"), private.decode())
        write(self.file("cdn.pub"), public.decode())
        write(self.file("storage.key"), secrets.token_hex(20))

    def _create_for_users(self) -> None:
        for name in _SHARED_SECRETS.values():
            write(self.file(name), secrets.token_hex(32))
        self._sign_anew([])

    def _sign_anew(self, also_published: list[dict[str, str]]) -> None:
        key = ec.generate_private_key(ec.SECP256R1())
        labels = {"kid": secrets.token_hex(8), "alg": "ES256", "use": "sig"}
        private = {**ECAlgorithm.to_jwk(key, as_dict=True), **labels}
        public = {**ECAlgorithm.to_jwk(key.public_key(), as_dict=True), **labels}
        write(self.jwks_file, json.dumps({"keys": [public, *also_published]}))  # Before it signs anything.
        write(self.file("signing.key"), json.dumps(private))

    def token(self, user: str) -> str:
        key = jwt.PyJWK.from_json(self._read("signing.key"))
        claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": user, "exp": int(time.time()) + TOKEN_SECONDS}
        return jwt.encode(claims, key.key, "ES256", {"kid": key.key_id})

    def _read(self, name: str) -> str:
        try:
            return self.file(name).read_text()
        except FileNotFoundError:
            raise Failure(f"There are no local regions in {self.home}. `everfeed up` starts them.") from None
