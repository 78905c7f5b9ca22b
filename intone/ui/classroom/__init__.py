"""The teacher's pages under /classes, and the pupil's under /pupil."""

from fastapi import APIRouter, Depends

from intone.ui.access import owner
from intone.ui.classroom import assignments, classes, passages, practice, pupils, readings
from intone.ui.classroom.queue import scoring_while_serving

router = APIRouter(lifespan=scoring_while_serving)
# The classes come last, or their /classes/{id} would take /classes/passages.
for pages in (passages, assignments, readings, pupils, classes):
    router.include_router(pages.router, prefix="/classes", dependencies=[Depends(owner)])
router.include_router(practice.router)
