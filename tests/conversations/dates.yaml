# Numbers, dates and times. These run on the sample town.
now: 2027-05-03T09:00  # a Monday

conversations:
  A day of the month is no party:
    - say: Book Jade Lantern for Saturday 8 May at 8pm
      state: {restaurant: {date: 2027-05-08, time: "20:00", people: null}}
      does: ask_detail

  From one day to another:
    - say: Book Milestone Inn for 2 people from Friday 4 June to Sunday 6 June
      booking: {details: {date: 2027-06-04, stay: 2}}

  Days as people give them:
    - &dayless Book Jade Lantern for 2 at 7pm
    - {say: tomorrow, pending: {details: {date: 2027-05-04}}}
    - {say: "no, tonight", pending: {details: {date: 2027-05-03, time: "19:00"}}}
    - {say: actually the 14th, pending: {details: {date: 2027-05-14, people: 2}}}
    - {say: "sorry, in 3 days", pending: {details: {date: 2027-05-06, people: 2}}}

  A date in figures goes by the town's locale:
    - *dayless
    - {say: 04/06, pending: {details: {date: 2027-06-04}}}

  A time with no colon:
    - Book Jade Lantern for 2 on Friday
    - {say: 6 20 in the evening, pending: {details: {time: "18:20", people: 2}}}

  A delay:
    - say: Book Jade Lantern for 2 in four hours
      booking: {details: {date: 2027-05-03, time: "13:00"}}

  A party in words:
    - Book Jade Lantern on Friday at 7pm
    - {say: my wife and I, pending: {details: {people: 2}}}
    - {say: "oh, two adults and a child", pending: {details: {people: 3}}}

  One is seldom a time:
    - I need a taxi to Forno Rosso leaving after 17:15
    - say: It has to be one from Milestone Inn
      pending: {details: {departure: milestone inn, leaveat: "17:15", arriveby: null}}

  A closed venue is refused, with its hours:
    - {say: Book Jade Lantern for 2 on Friday at 04:00, does: closed, says: "12:00"}

  A past date is refused:
    - {say: Book Jade Lantern for 2 yesterday at 7pm, does: past}

  A weekday that does not fit its date is refused:
    - {say: Book Jade Lantern for 2 on Monday 7 May at 7pm, does: wrong_weekday, says: Friday}

  The Saturday of a stay:
    - {say: Book Damson Court Hotel for 2 people on the 14th for two nights, booking: {status: confirmed}}
    - {say: Book Chez Odile for 2 on the Saturday evening at 7.30, pending: {details: {date: 2027-05-15}}}

  A day of leaving sets the nights:
    - {say: Book Windpump Lodge for 2 people on Friday for 2 nights, booking: {status: confirmed}}
    - {say: "Could we stay an extra night, leaving Monday?", pending: {details: {date: 2027-05-07, stay: 3}}}

  Coming later and leaving as before is a shorter stay:
    - {say: Book Windpump Lodge for 2 people on Friday for 3 nights, booking: {status: confirmed}}
    - say: Could we come a day later but leave on the same day?
      pending: {details: {date: 2027-05-08, stay: 2}}

  That day, within one message:
    - say: I need a cheap hotel for Thursday night and also a train from Birmingham that day
      state: {train: {date: 2027-05-06}}

  A flight's time is when to have arrived:
    - say: Train from Cambridge to Stansted airport on Wednesday for a 2pm flight
      state: {train: {arriveby: "14:00", leaveat: null}}

  The way back does not take the way out's time:
    - say: Train from Cambridge to Ely on Saturday around 11, coming back about 5pm
      says: [Cambridge to Ely on Saturday 8 May 2027 leaving at or after 11:00, Ely to Cambridge, "17:03"]

  A span of times that was just asked for:
    - train from cambridge to ely on friday
    - say: Can leave any time from 7:30pm to 9.30pm.
      constraints: {train: [{field: departure}, {field: destination}, {field: day}, {min: "19:30", max: "21:30"}]}

  This Monday, on a Monday, is read back:
    - {say: Book Jade Lantern for 2 this Monday at 8pm, pending: {details: {date: 2027-05-03}}}

  A party's sum is no hour:
    - {say: Book Jade Lantern for 6 people on Friday at 7:30pm, booking: {status: confirmed}}
    - {say: "one more is coming so make that 7", pending: {details: {people: 7, time: "19:30"}}}

  A rough time beside a meal:
    - tell me about Root and Shoot
    - say: great, can we get a table sunday lunchtime, 1ish, 2 adults and 2 children
      pending: {details: {time: "13:00", people: 4}}

  A later arrival with the same day of leaving:
    - {say: Book a room at Milestone Inn for 1 on 17 May for 4 nights, booking: {status: confirmed}}
    - say: I'm arriving a day later but still leaving on Friday
      pending: {details: {date: 2027-05-18, stay: 3}}

  The first night of a stay:
    - {say: Book a room at Milestone Inn for 2 on 21 May for 2 nights, booking: {status: confirmed}}
    - say: We'll also need a table at Le Petit Heron on the first night, 2 people at 7.30pm
      pending: {details: {date: 2027-05-21}}

  The day to be open is the day to book:
    - Which Chinese restaurants are open on Sunday evening?
    - {say: Table for 2 at Jade Lantern at 7 please, pending: {details: {date: 2027-05-09}}}

  A train goes by its time:
    - say: Book 3 tickets on the 7:15 from Cambridge to Kings Cross on Tuesday
      pending: {details: {leaveat: "07:15"}}
