"""The kernels behind `support-kit play`. Each visit has one, and each takes memory, so they are counted and ended."""

from datetime import UTC, datetime
from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.web import HTTPError, RequestHandler
from traitlets import Integer

ABANDONED = 120  # seconds with no browser and no work: long enough for the page to load over poor Wi-Fi


class Visits(AsyncMappingKernelManager):
    most = Integer(config=True)
    _starting = 0  # a class arrives all at once, and a kernel is not listed until it has started

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        if len(self) + self._starting >= self.most:
            advice = "Try again when someone has left, or ask your host to raise --max-visitors."
            raise HTTPError(503, f"All {self.most} places on this page are taken. {advice}")
        self._starting += 1
        try:
            return await super().start_kernel(**options)
        finally:
            self._starting -= 1

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        """A browser that vanished without a goodbye is not waited for as long as one that is merely idle."""
        kernel = self.kernel_model(kernel_id)  # type: ignore[no-untyped-call]
        idle = (datetime.now(UTC) - datetime.fromisoformat(kernel["last_activity"])).total_seconds()
        if not kernel["connections"] and kernel["execution_state"] != "busy" and idle > ABANDONED:
            await self.shutdown_kernel(kernel_id)  # type: ignore[no-untyped-call]
        else:
            await super().cull_kernel_if_idle(kernel_id)  # type: ignore[no-untyped-call]


def set_xsrf_cookie(request: RequestHandler, **_: object) -> None:
    """The page's request to end its kernel is refused without this cookie, which Voilà never sets."""
    request.xsrf_token  # noqa: B018 - reading it sets the cookie
