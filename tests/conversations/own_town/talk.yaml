now: 2027-05-03T09:00
conversations:
  A domain's own noun is no cuisine, and a landmark goes by its sort:
    - {say: "Which cafe is closest to the aquarium?", says: Gull's Rest, matches: 3}
  Free is free for adults:
    - {say: "Which attractions are free?", matches: 1, says: Lifeboat Museum}
  Free before a kind:
    - {say: "Are there any free museums?", matches: 1, says: Lifeboat Museum}
  Whether it is free:
    - {say: "Is Old Gaol Museum free?", says: £7}
  A time to be open is on the message's day:
    - {say: do any cafes stay open after 6 on thursday, says: Gull's Rest, never_says: Monday 3}
  A sort is by the price that is named:
    - {say: "Which attraction has the highest child ticket price?", says: Saltby Aquarium}
  A meal is a time to be open:
    - {say: "Which cafes are open on Thursday for dinner?", matches: 1, says: Gull's Rest}
  Never to shut is to be open in the dead of night:
    - {say: "Is there a 24 hour cafe?", matches: 0, says: "03:00"}
  The FAQ's own question is not taken for a column's:
    - {say: "Where can I park?", says: Castle Street}
  A day in a search is a day to be open:
    - {say: "Any cafes for lunch on Sunday?", matches: 1, says: Gull's Rest}
  A question about a day on which the venue is closed:
    - {say: "Does Crumbs do cake on Fridays?", does: closed}
  A venue that is closed on a booking's day is not offered:
    - {say: "I need a dentist that does emergency appointments today", says: Quay Smiles}
  Nor is it offered as another:
    - {say: "Book Quay Smiles today at 3pm", does: closed}
    - {say: "Is anyone else open at 3 this afternoon?", says: Abbey Dental, never_says: Castle Dental}
  A plural is no noun for one venue, and a verb is no part of a label:
    - {say: "a campsite for tents that shows films", says: Cliff Top, never_says: [a Tents., has shows]}
  What about another venue asks the same:
    - Does Saltby Abbey have parking?
    - {say: "What about Old Gaol Museum?", says: no parking}
  An hour is the one at which the named venue is open:
    - {say: "Is Bean There open at 7 on Tuesday?", does: open}
  How far one is from the one under discussion:
    - Tell me about Saltby Aquarium
    - {say: "How far is Saltby Abbey from Saltby Aquarium?", does: distance}
  Nothing a night is free:
    - {say: "which campsites are free", says: Cliff Top, never_says: [£0, no price]}
