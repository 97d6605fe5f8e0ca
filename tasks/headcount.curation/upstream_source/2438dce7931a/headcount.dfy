module Headcount {
  /** What the door of a room reports. */
  datatype Event = Enter(count: nat) | Leave(count: nat) | Evacuate

  /** The number inside after one event. No more can leave than are there. */
  function After(inside: nat, event: Event): (now: nat)
    ensures event.Enter? ==> now == inside + event.count
    ensures event.Leave? && event.count <= inside ==> now == inside - event.count
    ensures event.Leave? && event.count > inside ==> now == 0
    ensures event.Evacuate? ==> now == 0
  {
    match event
    case Enter(count) => inside + count
    case Leave(count) => if count <= inside then inside - count else 0
    case Evacuate => 0
  }

  /** The number inside after a day's events. */
  function AfterAll(inside: nat, events: seq<Event>): nat
    decreases |events|
  {
    if events == [] then inside else AfterAll(After(inside, events[0]), events[1..])
  }

  /** A quiet day changes nothing. */
  lemma NoEvents(inside: nat)
    ensures AfterAll(inside, []) == inside
  {
  }

  /** One event counts as it does alone. */
  lemma OneEvent(inside: nat, event: Event)
    ensures AfterAll(inside, [event]) == After(inside, event)
  {
  }

  /** The afternoon starts where the morning ended. */
  lemma TwoShifts(inside: nat, morning: seq<Event>, afternoon: seq<Event>)
    ensures AfterAll(inside, morning + afternoon) == AfterAll(AfterAll(inside, morning), afternoon)
    decreases |morning|
  {
    if morning == [] {
      assert morning + afternoon == afternoon;
    } else {
      assert (morning + afternoon)[1..] == morning[1..] + afternoon;
      TwoShifts(After(inside, morning[0]), morning[1..], afternoon);
    }
  }
}
