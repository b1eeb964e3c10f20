# The booking that is meant, and no other. These run on the sample town.
now: 2027-05-03T09:00  # a Monday

conversations:
  By its venue:
    - &first
      say: Book Forno Rosso for 2 on Friday at 18:00
      booking: {status: confirmed}
    - &second
      say: Book Jade Lantern for 4 on Saturday at 19:00
      booking: {status: confirmed}
    - {say: Cancel my Forno Rosso reservation, pending: {action: cancel, name: forno rosso}}

  By its day:
    - *first
    - *second
    - {say: Please cancel the one on Friday, pending: {action: cancel, name: forno rosso}}

  By its order:
    - *first
    - *second
    - {say: cancel the first booking, pending: {action: cancel, name: forno rosso}}

  A change by its venue:
    - *first
    - *second
    - say: Move Forno Rosso to 20:00
      pending: {action: change, name: forno rosso, details: {time: "20:00"}}

  Words that fit several are asked about:
    - *first
    - *second
    - {say: I want to cancel my table, does: ask_which, pending: null}
    - {say: the Saturday one, pending: {action: cancel, name: jade lantern}}

  Words that fit none are told so:
    - *first
    - {say: Cancel my table at Jade Lantern, does: no_booking, pending: null}
    - {say: cancel the hotel, does: no_booking, pending: null}
    - {say: "what is the address?", standing: [{name: forno rosso}]}

  By its kind:
    - *first
    - say: Book Milestone Inn for 2 people for 3 nights from Friday
      booking: {details: {stay: 3}}
    - say: keep the hotel, but cancel the table
      pending: {action: cancel, name: forno rosso}

  A second table at the same venue:
    - *first
    - say: Also book a table there for 4 on Saturday at 20:00
      pending: {action: make, name: forno rosso}
    - say: yes
      booking: {details: {people: 4}}
      standing: [{details: {people: 2}}, {details: {people: 4}}]

  A taxi back is a second taxi:
    - say: Book a taxi from Milestone Inn to Forno Rosso at 11am
      booking: {details: {departure: milestone inn, leaveat: "11:00", date: 2027-05-03}}
    - say: and one back at 1pm
      pending: {action: make, details: {departure: forno rosso, destination: milestone inn, leaveat: "13:00"}}

  A change that is refused does not capture the next booking:
    - *first
    - {say: make it 25 people, does: out_of_range}
    - *second
    - say: thanks
      standing: [{name: forno rosso, details: {people: 2}}, {name: jade lantern}]

  Another venue instead:
    - *first
    - say: could we go somewhere Chinese instead, same time?
      does: replacing
      entities: [{food: chinese}, {name: forno rosso}]
    - say: yes
      booking: {details: {people: 2, date: 2027-05-07, time: "18:00"}}
      pending: {action: cancel, name: forno rosso}

  One more person:
    - *first
    - {say: another friend is joining us, pending: {action: change, details: {people: 3}}}

  An hour later:
    - *first
    - {say: can we make it an hour later, pending: {action: change, details: {time: "19:00"}}}

  The train that is picked is the one that is booked:
    - say: which trains go from cambridge to ely on friday after 2pm? list them
      entities: [{leaveAt: "14:35"}, {leaveAt: "15:35"}, {leaveAt: "16:35"}]
    - say: ok the 15:35 then, for 2
      pending: {details: {leaveat: "15:35", people: 2}}

  A half-filled booking survives a question:
    - Book Jade Lantern for 4 on Friday
    - {say: "hang on, what's the postcode of the Milestone Inn?", says: CB05BT, does: ask_detail}
    - {say: 7pm, pending: {name: jade lantern, details: {time: "19:00"}}}

  What is booked, and whether it stands:
    - *first
    - *second
    - {say: "what have I booked so far?", says: [Forno Rosso, Jade Lantern], does: status}
    - {say: "is my Forno Rosso booking still on?", does: status, never_says: Jade Lantern}
    - {say: cancel all of them, says: [Forno Rosso, Jade Lantern], pending: {action: cancel}}
    - {say: yes, booking: {status: cancelled}, standing: []}

  A reference works in a later session:
    - *first
    - {say: "Cancel booking {reference}", new_session: true, pending: {action: cancel, name: forno rosso}}
    - {say: yes, booking: {status: cancelled}}

  A domain that MultiWOZ lacks:
    - {say: "where can I rent an electric bike?", constraints: {bike_hire: [{field: bikes, one_of: [electric]}]}}
    - Book Towpath Pedals for 2 people tomorrow at 10am
    - say: yes please
      booking: {domain: bike_hire, details: {date: 2027-05-04, time: "10:00", note: electric bikes}}

  An order that names nothing is for the row in hand:
    - a train from cambridge to ely on friday after 9
    - how much is it
    - {say: I want to make a reservation for a party of 3., says: from Cambridge to Ely for 3 people, booking: {name: TR1626}}

  A table is never booked on a train:
    - a train from cambridge to ely on friday after 9
    - how much is it
    - {say: can you book a table for 3, state: {restaurant: {people: "3"}}}

  A taxi leaves when the train gets in:
    - say: taxi from the station to Damson Court Hotel tonight, my train gets in at 9.40
      booking: {details: {leaveat: "21:40", arriveby: null}}

  A day that cannot be made is no new date:
    - *first
    - {say: I can't make Friday after all, does: ask_detail, pending: null}

  Never mind may give up a wish and not the booking:
    - tell me about the Wayfarer Inn
    - {say: "never mind, book it anyway", does: ask_detail}

  To take it is to accept it:
    - tell me about the Wayfarer Inn
    - {say: "never mind, we'll take it anyway", does: ask_detail}

  The booking that is to be spared is spared:
    - *first
    - *second
    - {say: cancel everything except Forno Rosso, pending: {action: cancel, name: jade lantern}}
    - "no"
    - {say: cancel all but the Saturday one, pending: {action: cancel, name: forno rosso}}

  To spare the only booking is to cancel none:
    - *first
    - {say: cancel everything except Forno Rosso, pending: null}

  A time in four digits, in an order:
    - {say: Book Forno Rosso for 2 on Friday at 1930, pending: {details: {time: "19:30"}}}

  A yes that goes on to the way back books the way out:
    - Train from Cambridge to Ely on Saturday at 11am for 2 people
    - say: Yes. Now the return
      booking: {details: {departure: cambridge, destination: ely}}
      pending: null
    - say: after 6pm
      pending: {action: make, details: {departure: ely, destination: cambridge, people: 2}}

  A second booking beside a yes is only read back:
    - Forno Rosso on Friday at 7pm for 2
    - say: Yes please, and also book it for 4 on Saturday at 8pm
      booking: {details: {people: 2, date: 2027-05-07}}
      pending: {action: make, details: {people: 4, date: 2027-05-08}}

  A yes with a but books nothing, whatever else it asks for:
    - Train from Cambridge to Ely on Saturday at 11am for 2 people
    - {say: "yes but only if there is a return after 10pm", booking: null}

  A yes beside a question counts:
    - {say: Book Forno Rosso for 6 on Friday at 7.30pm, booking: {status: confirmed}}
    - make it 4 people
    - {say: "Yes please. And do they have high chairs?", booking: {details: {people: 4}}, says: four high chairs}

  A ride back is a second ride:
    - {say: Book a taxi from the station to the Grand Meridian at 7pm today, booking: {status: confirmed}}
    - say: And I need one back to the station tomorrow morning, my train's at 9.15
      pending: {action: make, details: {departure: the grand meridian, arriveby: "09:15"}}

  A ride to catch a train is on the train's day:
    - Book a train from Cambridge to Stansted airport on Wednesday arriving by noon for 1
    - {say: "yes", booking: {status: confirmed}}
    - Can you also get me a taxi from the Bellfounder Hotel to catch that train?
    - say: to be there by 11
      pending: {details: {destination: Cambridge station, date: 2027-05-05}}

  A late train is the reason, and not what is changed:
    - {say: Book a taxi from the station to the Grand Meridian at 7pm today, booking: {status: confirmed}}
    - say: Oh sorry, my train's running late. Can you push it back half an hour?
      pending: {action: change, domain: taxi, details: {leaveat: "19:30"}}

  A party with no comma in it:
    - {say: Forno Rosso sunday 1pm for me my mum and my dad, pending: {details: {people: 3}}}

  A party of two tonight is not two in the morning:
    - say: Book Jade Lantern for 2 tonight at 8pm
      booking: {details: {people: 2, date: 2027-05-03, time: "20:00"}}

  A ride at an hour that comes twice is read back, and can be turned round:
    - {say: Book a taxi from Forno Rosso to the Wayfarer Inn tomorrow at 8, pending: {action: make}}
    - {say: "no, in the evening", pending: {details: {leaveat: "20:00"}}}
    - {say: "no, in the morning", pending: {details: {leaveat: "08:00"}}}

  A sum is no time:
    - {say: Book Jade Lantern for 6 on Friday at 7:30pm, booking: {status: confirmed}}
    - {say: "Oh sorry, two more are coming. Can you make it 8?", pending: {details: {people: 8, time: "19:30"}}}

  A stay that is moved by a weekend keeps its days:
    - {say: Book Teasel Cottage for 2 people on Friday for 2 nights, booking: {status: confirmed}}
    - {say: We need to come the following weekend instead, pending: {details: {date: 2027-05-14, stay: 2}}}

  A booking by its part of the day:
    - {say: Book Jade Lantern for 2 on Friday at 1pm, booking: {status: confirmed}}
    - {say: Book Forno Rosso for 2 on Friday at 8pm, booking: {status: confirmed}}
    - {say: Cancel the evening one, pending: {action: cancel, name: forno rosso}}

  A question that makes no sense leaves the read-back standing:
    - Book a bike at Spoke and Sprocket for 1 on Wednesday and Thursday at 9am
    - {say: "is that for both days?", pending: {action: make}}

  The other way:
    - Train from London Kings Cross to Cambridge on Wednesday arriving by 9:30
    - say: No, the other way, Cambridge back to London
      state: {train: {departure: cambridge, destination: london kings cross}}

  A day given with the search is kept:
    - looking for a cheap curry tonight
    - north
    - {say: book it for 3 of us at half 8, pending: {details: {date: 2027-05-03}}}

  By its food, after talk of something else:
    - {say: Book Bombay Bicycle Shed for 4 on Friday at 7:30pm, booking: {status: confirmed}}
    - any clubs nearby?
    - {say: "actually Dave's dropped out so it's 3 for the curry", pending: {action: change, details: {people: 3}}}

  By its party:
    - {say: Book Jade Lantern for 4 on Friday at 7:30pm, booking: {status: confirmed}}
    - {say: Book Forno Rosso for 3 on Saturday at 7pm, booking: {status: confirmed}}
    - {say: cancel the one for 4, pending: {action: cancel, name: jade lantern}}

  An okay does not hide a cancellation:
    - {say: Book Jade Lantern for 4 on Friday at 7:30pm, booking: {status: confirmed}}
    - {say: "Okay, please cancel it", pending: {action: cancel}}

  Nor does an apology:
    - {say: Book Jade Lantern for 4 tonight at 7:30pm, booking: {status: confirmed}}
    - {say: "Sorry, something came up, we can't make it", pending: {action: cancel}}

  To move the return is no third ticket:
    - Book a train from Cambridge to London Kings Cross on Tuesday at 07:15 for 1
    - {say: yes, booking: {status: confirmed}}
    - and a return that evening, after 6
    - {say: yes, booking: {status: confirmed}}
    - {say: make the return an hour later, pending: {action: change, details: {destination: cambridge}}}

  A change that counts what was booked is no new booking:
    - {say: I need 2 bikes from Spoke and Sprocket on Friday at 10am, booking: {details: {people: 2}}}
    - {say: change my booking to 3 bikes, pending: {action: change, details: {people: 3}}}

  One who comes back is told of references:
    - {say: I need to cancel my reservation, says: reference number}

  After an aside, it is what was booked:
    - I need a room at Milestone Inn
    - for 2 on Friday for 2 nights
    - what is the address of Jade Lantern?
    - {say: yes, booking: {status: confirmed}}
    - {say: "how many stars does it have?", says: Milestone Inn, ignored: []}

  Two changes are read back together:
    - {say: Book Jade Lantern for 2 on Friday at 7pm, booking: {status: confirmed}}
    - {say: Book a taxi from Jade Lantern to Milestone Inn on Friday at 10pm, booking: {status: confirmed}}
    - {say: "Can you change the table to 8pm, and make the taxi 11pm?", says: ["20:00", "23:00"], does: ask_consent}

  Keep that one, and cancel the other:
    - {say: Book Jade Lantern for 2 on Friday at 7pm, booking: {status: confirmed}}
    - {say: Book Forno Rosso for 2 on Saturday at 7pm, booking: {status: confirmed}}
    - actually scrap the friday one
    - {say: "no wait, keep that, cancel Forno Rosso instead", pending: {action: cancel, name: forno rosso}}

  A refusal of nothing says what stands:
    - {say: Book Jade Lantern for 2 on Friday at 7pm, booking: {status: confirmed}}
    - {say: "just checking it hasn't been cancelled", does: status}

  To reduce a booking is no time:
    - {say: Book Jade Lantern for 4 on Friday at 7pm, booking: {status: confirmed}}
    - {say: Please reduce the booking to three., pending: {details: {people: 3, time: "19:00"}}}

  The same weekday, a week on:
    - {say: Book Jade Lantern for 4 on Friday at 7pm, booking: {status: confirmed}}
    - {say: "can we shift it to the Friday after?", pending: {details: {date: 2027-05-14}}}

  A taxi there, and in time for the train:
    - Book a train from Cambridge to London Kings Cross on Tuesday at 07:15 for 1
    - {say: yes, booking: {status: confirmed}}
    - say: I need a taxi to the station from Milestone Inn
      pending: {details: {date: 2027-05-04, arriveby: "07:00"}}

  The train home is the way back:
    - Book a train from Cambridge to London Kings Cross on Tuesday at 07:15 for 1
    - {say: yes, booking: {status: confirmed}}
    - {say: "And the train home, about 5pm", pending: {action: make, details: {destination: cambridge}}}

  A connection's time is not the taxi's:
    - say: taxi from Milestone Inn to the station on Tuesday, my train leaves at 10:40 so get me there for 10:20
      pending: {details: {leaveat: null, arriveby: "10:20"}}
