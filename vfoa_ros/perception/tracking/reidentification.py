"""Knowing someone again: after an absence, or after two tracks were mixed up."""

import itertools
from collections.abc import Sequence

from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.tracking.identity import KNOWN_S, MIX_UP_S, Identity
from vfoa_ros.perception.tracking.likelihood import (
    RETURN_LOG_ODDS,
    Appearance,
    appearance_log_odds,
    place_log_odds,
)
from vfoa_ros.perception.tracking.track import Track

# Passers-by move on. The odds grow by this much while someone stays in one spot, or in view.
_STAYING_LOG_ODDS, _STAYING_S, _IN_VIEW_S = 5.0, 5.0, 30.0
# A seat starts to count after the first of these times in it, and counts fully at the second.
_SITTING_S = 1.5, 3.0
_SEAT_SPREAD_S = 0.2
# The most that clothes say against someone in their seat when the light is no longer known.
_OTHER_LIGHT_LOG_ODDS = -2.0
# Two who were in view together for longer than this are two people.
_TOGETHER_S = 0.2
_KEEP_LOG_ODDS = 2.0


def return_log_odds(missing: Identity, track: Track, light_lost_s: float) -> float:
    """That a track shows someone who is missing, and not a stranger."""
    gap_s = track.first.time_s - missing.last.time_s
    if gap_s < -_TOGETHER_S:
        return 0.0
    looks = appearance_log_odds(missing.appearance, track.appearance)
    evidence = looks + place_log_odds(missing.last, track.first, abs(gap_s))
    first_s, full_s = _SITTING_S
    if missing.seat and track.staying_s > first_s:
        seat = place_log_odds(missing.seat, track.last, _SEAT_SPREAD_S)
        if light_lost_s > missing.last.time_s and seat > 0:
            looks = max(looks, _OTHER_LIGHT_LOG_ODDS)
        weight = min((track.staying_s - first_s) / (full_s - first_s), 1)
        evidence = max(evidence, looks + weight * seat)
    stayed = min(max(track.staying_s / _STAYING_S, track.age_s / _IN_VIEW_S), 1)
    return RETURN_LOG_ODDS + _STAYING_LOG_ODDS * stayed**2 + evidence


def undo_mix_ups(
    identities: Sequence[Identity], tracks: Sequence[Track], now_s: float
) -> dict[Identity, Track]:
    """Names that move to another track, because the clothes there are clearly theirs.

    Only tracks that lately met, were hidden or changed clothes at a stroke can have been mixed up.
    """
    suspects = [track for track in tracks if now_s - track.ambiguous_s < MIX_UP_S]
    people = [
        identity
        for identity in identities
        if identity.watched_s >= KNOWN_S and now_s - identity.last.time_s < MIX_UP_S
        if identity.track in suspects or not identity.is_present
    ]

    held = {identity.track for identity in people}

    def log_odds(identity: Identity, track: Track) -> float:
        looks = appearance_log_odds(identity.appearance, Appearance(track.clothing))
        if track is identity.track:
            return max(looks, RETURN_LOG_ODDS) - RETURN_LOG_ODDS + _KEEP_LOG_ODDS
        # A newcomer takes a name only from a head without a face, which may be no head at all, or
        # in that person's seat: an unnoticed passer-by may have carried their track off.
        is_faceless = identity.track and not identity.track.detection.face
        seat = identity.seat if track.staying_s > _TOGETHER_S else None
        is_in_seat = seat and place_log_odds(seat, track.last, _SEAT_SPREAD_S) > 0
        was_beside = track.first.time_s < identity.last.time_s
        may_move = was_beside and (track in held or is_faceless or is_in_seat)
        return looks - RETURN_LOG_ODDS if looks > 0 and may_move else 0.0

    pairs = best_pairs(people, suspects, log_odds)
    moves = {identity: track for identity, track in pairs.items() if track is not identity.track}
    # Whoever lost their track in an exchange is on the one that was left.
    for mover, loser in itertools.product(moves.copy(), people):
        is_left = mover.is_present and mover.track not in pairs.values()
        if mover.track and is_left and loser not in pairs and loser.track is moves[mover]:
            moves[loser] = mover.track
    return moves
