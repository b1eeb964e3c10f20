# Nothing is booked, changed or cancelled unasked. These run on the sample town.
now: 2027-05-03T09:00  # a Monday

conversations:
  The README's example:
    - say: cheap italian food in the north?
      entities: [{name: forno rosso}]
    - say: book it for two on fri at 7pm
      booking: {name: forno rosso, details: {people: 2, day: friday, date: 2027-05-07, time: "19:00"}}

  The API page's example:
    - say: Book a table at Jade Lantern for 2 on Friday at 18:30
      booking: {name: jade lantern, status: confirmed}
      state: {restaurant: {name: jade lantern, people: 2, day: friday, time: "18:30"}}
      matches: 1

  Asking about a cancellation, forbidding it or mentioning one cancels nothing:
    - &table
      say: Book Forno Rosso for 2 on Friday at 18:00
      booking: {status: confirmed}
    - {say: "Have you cancelled it?", pending: null}
    - {say: "Whatever you do, don't cancel that", pending: null}
    - {say: "Our concert got cancelled last week", pending: null}
    - say: yes
      standing: [{name: forno rosso}]

  Mentioning a day or a time changes nothing:
    - *table
    - {say: My sister gets here on Saturday, pending: null}
    - {say: "Is it open at 9pm?", does: open, pending: null}
    - {say: "Please don't move it to Sunday", pending: null}
    - say: yes
      standing: [{details: {date: 2027-05-07, time: "18:00"}}]

  Someone else's booking is not an order:
    - say: My brother booked Forno Rosso for 4 on Friday at 7pm, what's the address?
      says: 110 Sedge Avenue
      pending: null

  Asking what a taxi would cost books none:
    - say: What would a taxi from Forno Rosso to Jade Lantern at 7pm cost me?
      says: on the meter
      pending: null

  A range of times is no party:
    - say: a train from cambridge to ely on friday between 9 and 11
      state: {train: {departure: cambridge, destination: ely, people: null}}
      matches: 2

  A half-filled booking that is called off is not made:
    - &half Book Jade Lantern for 4 on Friday
    - cancel
    - {say: 7pm, pending: null}

  Never mind drops it:
    - *half
    - oh never mind
    - {say: 7pm, pending: null}

  Starting over drops it:
    - *half
    - {say: let's start again, state: {}}
    - {say: 7pm, pending: null}

  A booking that took two messages is read back, and needs a yes:
    - *half
    - say: 7pm
      pending: {action: make, name: jade lantern, details: {people: 4, date: 2027-05-07, time: "19:00"}}
      says: [Jade Lantern, Friday 7 May 2027, "19:00", "4"]
    - {say: yes please, booking: {status: confirmed}, pending: null}

  A yes with a question gets the answer first:
    - *half
    - 7pm
    - say: sure, but do they do vegetarian food?
      does: [inform, read_back]
    - {say: "great, go ahead", booking: {status: confirmed}}

  A yes with a correction is read back again:
    - *half
    - 7pm
    - {say: yes but make it 8pm, pending: {details: {time: "20:00"}}}
    - {say: yep, booking: {details: {time: "20:00"}}}

  Only a yes in the very next message counts:
    - *half
    - 7pm
    - {say: "what's the capital of Peru?", standing: []}
    - {say: I need a hotel too, pending: null}
    - {say: yes, standing: []}

  A hedge is no yes:
    - *half
    - 7pm
    - {say: "hmm, maybe, let me check with my wife", standing: []}

  A change needs a yes:
    - *table
    - {say: "Can you move it to 8pm?", pending: {action: change, details: {time: "20:00"}}}
    - {say: no, pending: null, standing: [{details: {time: "18:00"}}]}

  A cancellation needs a yes:
    - *table
    - {say: Please cancel my booking, pending: {action: cancel, reference: "*"}}
    - {say: yes, booking: {status: cancelled}, standing: []}

  A yes that is taken back is no yes:
    - *table
    - cancel it
    - {say: "yeah, on second thoughts no", standing: [{name: forno rosso}]}
    - {say: "sure, wait, actually no", standing: [{name: forno rosso}]}

  A yes with an idle no is a yes:
    - Book Forno Rosso for 2 on Friday
    - 7pm
    - {say: "yes, no problem", booking: {status: confirmed}}

  Words that are no part of an order stop it from being carried out at once:
    - {say: I'll book Forno Rosso for 2 on Friday at 7pm myself, standing: []}
    - {say: Remind me to book Forno Rosso for 2 on Friday at 7pm, new_session: true, standing: []}
    - {say: "How do I book Forno Rosso for 2 on Friday at 7pm?", new_session: true, standing: []}
    - {say: Book somewhere like Forno Rosso for 2 on Friday at 7pm, new_session: true, standing: []}
    - {say: Book Forno Rosso for 2 every Friday at 7pm, new_session: true, standing: []}
    - {say: "Is there a taxi from Forno Rosso to Milestone Inn at 7pm?", new_session: true, standing: []}

  A courteous order is carried out at once:
    - say: "Hi! I'd like to reserve a room at the Milestone Inn for 2 people for 3 nights starting Friday, please"
      booking: {status: confirmed}

  A date that has just gone by is read back as next year's:
    - {say: Book Forno Rosso for 2 on 1 May at 7pm, pending: {details: {date: 2028-05-01}}}

  Small talk is no yes:
    - {say: Forno Rosso on Friday at 7pm for 2, pending: {action: make}}
    - {say: "Do forgive the delay, the kettle was boiling.", booking: null}

  A yes that repeats the order:
    - table at Trattoria Lucciola
    - tomorrow 12:30 for 4
    - {say: "Yes, book the table", booking: {status: confirmed}}

  A yes that goes on to a search:
    - table at Trattoria Lucciola
    - tomorrow 12:30 for 4
    - say: Yes please. And could you find us a hotel within walking distance for that night?
      booking: {status: confirmed}
      does: distance

  A party's number picks no venue:
    - compare Spoke and Sprocket and Voltaic Velo
    - the cheaper one. tomorrow at 10am
    - {say: "2", pending: {name: spoke and sprocket, details: {people: 2}}}

  Never mind does not hide a cancellation:
    - {say: Book a taxi from the station to Bellfounder Hotel today at 6pm, booking: {status: confirmed}}
    - {say: "Never mind, my friend is driving. I don't need the cab anymore", pending: {action: cancel}}

  A yes after a pause is read back again:
    - table at Trattoria Lucciola
    - tomorrow 12:30 for 4
    - Let me check with my wife first
    - {say: "OK she says yes, go ahead", pending: {action: make, details: {people: 4}}}

  A yes, and another venue too:
    - table at Trattoria Lucciola
    - tomorrow 7pm for 4
    - {say: "Yes, that's fine. And Jade Lantern at 1 too", booking: {name: trattoria lucciola}, says: Jade Lantern}

  A yes cannot hang on the address:
    - Book Jade Lantern for 4 on Friday
    - 7pm
    - {say: "Yes, and what's the address?", booking: {status: confirmed}}
