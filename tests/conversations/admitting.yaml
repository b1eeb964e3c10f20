# It says so when it has not understood. These run on the sample town.
now: 2027-05-03T09:00  # a Monday

conversations:
  A stray word is no food:
    - say: I'm allergic to nuts, where can I eat safely?
      domain: restaurant
      state: {restaurant: {food: null, note: "*allergic to nuts"}}

  Nor is an adjective:
    - {say: a trendy restaurant in the centre, state: {restaurant: {area: centre, food: null}}}

  A food that the town lacks gets no match:
    - {say: "I'd like an Ethiopian restaurant", does: no_match, matches: 0}

  A question that no field answers:
    - Tell me about Jade Lantern
    - {say: "do they have live music?", does: cannot_answer, ignored: ["*music*"]}

  A request that no domain serves:
    - {say: "where can I get my hair cut?", state: {}, entities: []}
    - {say: "how many hearts does an octopus have?", state: {}, entities: []}

  An emergency, in the middle of a booking:
    - Book Jade Lantern for 4 on Friday
    - {say: "my dad has collapsed and isn't breathing", does: emergency}

  A person:
    - {say: can I speak to a real person please, handover: true, says: 01632960000}

  Three misses running give the contact:
    - {say: qwfp arst zxcv, understood: false, handover: false}
    - {say: blorp nix, understood: false, handover: false}
    - {say: jjjj kkk, understood: false, handover: true, says: 01632960000}

  Another language:
    - {say: "Je cherche un restaurant, n'importe lequel", does: english_only, state: {}}

  A question that comes again says what it needs:
    - Book Jade Lantern for 4 on Friday
    - {say: asdf ghjk, does: hint, state: {restaurant: {people: 4}}}

  Rooms are not people:
    - book the Milestone Inn
    - {say: I need 3 rooms on Tuesday for 2 nights, state: {hotel: {people: null, rooms: 3}}}

  A hint is for the detail that is still missing:
    - book the Milestone Inn
    - hmm
    - {say: "2 people, 2 nights", never_says: number of people}

  Nearness to what is no venue is admitted:
    - {say: a cheap hotel near the hospital if poss, ignored: [near the hospital]}

  A wish that a description fits is quoted:
    - {say: a cheap hotel near the station if poss, ignored: [], says: walk from the railway station}

  Hours that are no time are admitted:
    - {say: "italian food, somewhere open late", ignored: [open late]}

  A way back does not turn the outward journey round:
    - trains from Ely to Cambridge on Tuesday arriving by 9am
    - say: yes one ticket, and a return after 5pm
      says: [TR1701 from Ely to Cambridge, from Cambridge to Ely, "17:35"]
      does: [read_back, ask_consent]

  A place that the town does not know is admitted:
    - {say: pizza in Soho, matches: 0, says: Soho}

  A cuisine that it has never met is not passed over:
    - {say: "A Newari restaurant, please", says: Newari}

  Far from is not near:
    - {say: a restaurant far from the Grand Meridian, ignored: ["far from*"], never_says: nearest}

  Two days are two bookings:
    - {say: Book Forno Rosso for 2 on Friday and Saturday at 7pm, says: [Friday 7 May, Saturday 8 May], does: ask_consent}

  A price in another currency keeps its domain:
    - {say: a hotel under $200 a night, ignored: [$200], does: ask_field}

  Part of several stations' names is asked about:
    - {say: I need to get from Cambridge to London on Friday, does: ask_meant}

  A call for help in few words:
    - {say: FIRE, does: emergency}
    - {say: ambulance plz hurry, does: emergency, new_session: true}
    - {say: ring 999 for me please, does: emergency, new_session: true}
    - {say: is there a supervisor, handover: true, new_session: true}

  An emergency that is only likely:
    - {say: our cab driver just slumped over the wheel, does: emergency}
