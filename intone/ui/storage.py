"""The Storage page, which backs up and restores where there is no shell, and the health check."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, Request, UploadFile
from fastapi.responses import FileResponse, Response
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from intone.db.backup import back_up
from intone.db.base import now
from intone.db.faults import StorageError
from intone.db.restore import restore
from intone.db.store import Store
from intone.ui.access import AppStore, anyone, owner
from intone.ui.pages import render

_REFRESH_SECONDS = 5


def require_durable(store: AppStore) -> None:
    if not store.storage.durable:
        raise StorageError(
            "This Space's disk is wiped at every restart, so it takes no classes, ratings or recordings to "
            "keep. In the Space's settings, mount a private Storage Bucket at /data, or add the secret "
            "INTONE_DATABASE_URL with a PostgreSQL URL. Then restart the Space.",
            "此 Space 的磁盘每次重启都会清空，因此不接收需要保存的班级、评分或录音。"
            "请在 Space 的设置中把一个私有存储桶（Storage Bucket）挂载到 /data，"
            "或添加密钥 INTONE_DATABASE_URL 并填入 PostgreSQL 网址，"
            "然后重启 Space。",
        )


@asynccontextmanager
async def _refreshing(app: FastAPI) -> AsyncIterator[None]:
    async def refresh(store: Store) -> None:
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            try:
                await run_in_threadpool(store.refresh)
            except Exception:  # The storage may come back.
                logging.getLogger(__name__).exception("The storage could not be read")

    task = asyncio.create_task(refresh(app.state.store))
    try:
        yield
    finally:
        task.cancel()


router = APIRouter(lifespan=_refreshing)
_OWNER = [Depends(owner), Depends(require_durable)]


@router.get("/health", dependencies=[Depends(anyone)])
def health(store: AppStore) -> dict[str, str | bool]:
    with store.reading() as db:
        db.execute(select(1))
    if not (store.storage.files / "audio").is_dir():
        raise StorageError("The recordings' folder cannot be reached.", "无法访问录音文件夹。")
    return {"status": "ok", "durable": store.storage.durable}


@router.get("/storage", dependencies=_OWNER)
def storage_page(request: Request, store: AppStore) -> Response:
    return render(request, "storage.html", storage=store.storage, restored=False)


def _scratch_folder(store: AppStore) -> Iterator[Path]:
    """It lasts until the response has been sent."""
    with TemporaryDirectory(dir=store.storage.folder) as folder:
        yield Path(folder)


@router.get("/storage/backup", dependencies=_OWNER)
def download_backup(store: AppStore, folder: Annotated[Path, Depends(_scratch_folder)]) -> Response:
    path = folder / f"intone-{now():%Y-%m-%d}.zip"
    back_up(store, path)
    return FileResponse(path, filename=path.name)


@router.post("/storage", dependencies=_OWNER)
def restore_backup(
    request: Request, store: AppStore, backup: UploadFile, replace: Annotated[bool, Form()] = False
) -> Response:
    earlier = restore(store, backup.file, replace=replace)
    return render(request, "storage.html", storage=store.storage, restored=True, earlier=earlier)
