"""The pages of an expert panel: the lead's under /panel, and each expert's under their own link."""

from fastapi import APIRouter, Depends

from intone.ui.access import owner
from intone.ui.panel import experts, rating, recordings, results, studies, tables

router = APIRouter()
router.include_router(rating.router)
for _pages in (studies, experts, recordings, results, tables):
    router.include_router(_pages.router, prefix="/panel", dependencies=[Depends(owner)])
