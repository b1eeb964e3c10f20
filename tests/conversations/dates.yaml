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
