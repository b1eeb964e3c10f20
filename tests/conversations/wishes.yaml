# No wish is reversed, or dropped in silence. These run on the sample town.
now: 2027-05-03T09:00  # a Monday

conversations:
  An exclusion:
    - say: somewhere to eat, anything except Thai
      constraints: {restaurant: [{field: food, none_of: [thai]}]}
      says: Thai

  An excluded area:
    - {say: "a hotel, but not in the centre", constraints: {hotel: [{field: area, none_of: [centre]}]}}

  Why not is no exclusion:
    - I'd like a restaurant
    - {say: "why not Thai", state: {restaurant: {food: thai}}}

  A reason in the negative is no exclusion:
    - I'd like a restaurant
    - {say: "I don't want to walk far, so the centre", state: {restaurant: {area: centre}}}

  An excluded day:
    - say: a train from cambridge to ely, but not on Monday
      state: {train: {day: null}}
      does: ask_field

  Alternatives:
    - say: thai or chinese food in the south or west
      constraints: {restaurant: [{field: food, one_of: [thai, chinese]}, {field: area, one_of: [south, west]}]}

  A bound:
    - {say: somewhere to stay with at least 3 stars, constraints: {hotel: [{field: stars, min: 3, max: null}]}}

  A price is no rating:
    - {say: somewhere to stay for under £50 a night, constraints: {hotel: [{field: price_per_night, max: 50}]}}
    - {say: "well, as long as it's under 60", constraints: {hotel: [{field: price_per_night, max: 60}]}}

  Something free:
    - {say: "is there a free museum?", state: {attraction: {type: museum}}}
    - {say: you choose, entities: [{entrance fee: free}]}

  The cheapest:
    - {say: "which is the cheapest Italian restaurant?", entities: [{pricerange: cheap}]}

  A later train that still arrives in time:
    - {say: a train from cambridge to ely on friday after 7am, state: {train: {leaveat: "07:00"}}}
    - {say: "when does the first one leave?", entities: [{leaveAt: "07:35"}]}
    - {say: is there a later one that still gets in before 10, entities: [{leaveAt: "08:35"}]}

  A field that is known by a paraphrase:
    - say: an Indian restaurant where we can sit outside
      state: {restaurant: {food: indian, outdoor_seating: yes}}
    - {say: "she doesn't eat meat", state: {restaurant: {vegetarian: yes}}}

  A wish that no field holds:
    - say: a guesthouse in the north with a swimming pool
      state: {hotel: {area: north, type: guesthouse}}
      ignored: ["*pool*"]
      says: pool

  The same as in another domain:
    - I'm after a cheap restaurant
    - {say: and a place to stay in the same price range as the restaurant, state: {hotel: {pricerange: cheap}}}

  Hotel is a type as well as a domain:
    - an expensive guesthouse in the south
    - {say: "actually it's a hotel that I'm looking for", state: {hotel: {type: hotel}}}

  Having nothing in mind erases nothing:
    - a guesthouse in the north
    - {say: I don't have a price in mind, state: {hotel: {type: guesthouse, area: north}}}

  A taxi from the restaurant:
    - What's the phone number of Forno Rosso?
    - I need a taxi to the Milestone Inn
    - {say: I'm leaving from the restaurant, state: {taxi: {departure: forno rosso, destination: milestone inn}}}

  A party after a change of domain:
    - I need a taxi to the Milestone Inn
    - find me a train from cambridge to ely on friday after 9am
    - you choose
    - {say: book for 3 people, booking: {domain: train, details: {people: 3}}}

  A list is picked from by number:
    - &list
      say: list some Italian restaurants
      entities: [{name: casa tiberio}, {name: cucina marella}, {name: pasta pronto}]
    - {say: number 3, entities: [{name: pasta pronto}]}

  By a bare figure:
    - *list
    - {say: 2, entities: [{name: cucina marella}]}

  By position:
    - *list
    - {say: the one in the middle, entities: [{name: cucina marella}]}

  More of a list:
    - *list
    - {say: show me some more, does: list, never_says: [Casa Tiberio, Cucina Marella, Pasta Pronto]}

  A comparison:
    - *list
    - {say: compare the first two, entities: [{name: casa tiberio}, {name: cucina marella}]}

  The nearest, and how far:
    - Tell me about Forno Rosso
    - {say: "is there somewhere to stay near it?", does: [offer, distance], domain: hotel}

  Unknown is not no:
    - {say: "Does Amber Palace have vegan food?", does: unknown}

  The operator's own answer:
    - {say: "do they have highchairs at Forno Rosso?", says: Forno Rosso has four high chairs.}
    - {say: "where can I store my bags?", says: There are lockers at the railway station}

  A kind that is excluded:
    - {say: not a museum, constraints: {attraction: [{field: type, none_of: [museum]}]}}

  An exclusion runs on through a list:
    - say: "I don't want a theatre, or a museum either"
      constraints: {attraction: [{field: type, none_of: [theatre, museum]}]}

  Alternatives are of one field:
    - say: an attraction that's cheap or free
      constraints: {attraction: [{field: pricerange, one_of: [cheap, free]}]}

  No earlier than an hour in words:
    - say: a train from ely to cambridge on friday no earlier than nine in the morning
      says: "at or after 09:00"

  When it should be open:
    - a museum
    - {say: it should be open four days from now at 3pm, says: Friday 7 May 2027 at 15:00}

  A dislike is an exclusion:
    - something to see
    - {say: "I'm not keen on a theatre", constraints: {attraction: [{field: type, none_of: [theatre]}]}}

  To fancy something is not to want it fancy:
    - {say: we fancy Indian, constraints: {restaurant: [{field: food, one_of: [indian]}]}}
    - {say: somewhere fancy, state: {restaurant: {pricerange: expensive}}}

  An excluded venue is not offered:
    - say: a cheap hotel in the north. And not the Wayfarer, we hated it
      constraints:
        hotel: [{field: pricerange, one_of: [cheap]}, {field: area, one_of: [north]}, {field: name, none_of: [wayfarer inn]}]

  The others are listed:
    - museums in the centre
    - {say: what are the other two, does: list}

  Free of something is without it:
    - {say: a dog-free hotel, constraints: {hotel: [{field: dogs, one_of: ["no"]}]}}
    - {say: a gluten-free restaurant, constraints: {restaurant: [{field: gluten_free, one_of: ["yes"]}]}}

  What the user is not, has had, or where they stay, is no wish:
    - {say: "I'm not vegetarian, find me an Italian", constraints: {restaurant: [{field: food, one_of: [italian]}]}}
    - say: I had Indian yesterday, so something different tonight
      new_session: true
      constraints: {restaurant: [{field: food, none_of: [indian]}]}
    - say: My hotel is in the north but I want to eat in the south
      new_session: true
      constraints: {restaurant: [{field: area, one_of: [south]}]}

  A superlative leaves no filter behind:
    - what's the cheapest hotel
    - {say: "and the most expensive?", entities: [{name: damson court hotel}]}

  To have no type in mind takes nothing back:
    - a guesthouse in the north
    - {say: I do not have a type in mind, state: {hotel: {type: guesthouse}}}

  The last train of a search:
    - train from cambridge to ely friday evening
    - {say: the last train, says: "23:35"}

  The nearest to the venue in hand:
    - Tell me about Forno Rosso
    - {say: what's the nearest hotel, does: distance}

  Hours are given when they are asked for, and nothing else:
    - {say: what time does Amber Palace open, says: "22:00", never_says: [phone, vegan]}

  Asked back, it says what there is to choose from:
    - something to see
    - {say: "what types are there?", does: hint, says: museum}

  One wish's "free" is not its neighbour's:
    - say: a restaurant that does both vegan and gluten free
      state: {restaurant: {vegan: "yes", gluten_free: "yes"}}

  One that has what this one lacks:
    - does Pasta Pronto have wheelchair access
    - {say: oh thats no good then. one that is please, state: {restaurant: {wheelchair: "yes", name: null}}}

  The one of two that has something:
    - Which is better, the Russet Hotel or Milestone Inn?
    - {say: Go with the one that has wifi, state: {hotel: {name: the russet hotel}}}

  The first of those that were offered one by one:
    - recommend a moderate restaurant with vegetarian food
    - What else have you got?
    - {say: "actually the first one sounded better", state: {restaurant: {name: the otter and oar}}}

  A complaint is no wish:
    - vegan restaurant in the centre
    - {say: "That looks pricey. Is there anything cheaper?", never_says: is an expensive}
    - {say: "no that's the north isn't it. I said central", state: {restaurant: {area: centre}}}

  A wish after a question:
    - cheap curry tonight at 8 for 4
    - {say: "where is it? need somewhere central", state: {restaurant: {area: centre}}}

  Nearby is near what was just spoken of:
    - Tell me about Teasel Cottage
    - {say: "Is there a park nearby to walk him?", says: Windpump Meadows}

  A dislike that comes after its value:
    - say: A restaurant please. Thai is not really my thing
      constraints: {restaurant: [{field: food, none_of: [thai]}]}

  A relative clause is no complaint:
    - {say: "a restaurant that's expensive", state: {restaurant: {pricerange: expensive}}}

  The last train is said with its route:
    - {say: train from cambridge to ely on friday, says: from Cambridge to Ely}
    - {say: the last train, says: "23:35"}

  A grumble at the price is no wish for it:
    - a Japanese restaurant in the centre
    - {say: "yikes, pricey. Thai instead", says: Lemongrass Boat}

  Not dear is not free:
    - say: "A guesthouse with parking, please. Nothing too dear."
      constraints: {hotel: [{field: type}, {field: parking}, {field: pricerange, none_of: [expensive]}]}

  Options ask less than a whole menu:
    - a vegetarian restaurant
    - say: is that the only one? anywhere with veggie options will do
      constraints: {restaurant: [{field: vegetarian, one_of: [yes]}]}

  Part of a station's name is asked about:
    - {say: "when's the next train to london", does: ask_meant}

  After a train that was offered is not that train:
    - first train from cambridge to london kings cross tomorrow after 7am
    - {say: "the next train after 7:15", state: {train: {leaveat: "07:16"}}}

  The next train needs no time:
    - {say: "2 tickets on the next train from cambridge to ely today", pending: {action: make}}

  A journey's number stands for its route:
    - {say: "Book TR3159 on Monday for 1", pending: {details: {destination: stansted airport}}}

  Which ones are listed, and the others are new:
    - {say: "Which restaurants in the north are vegan?", does: list}
    - {say: recommend a museum, says: Fenland Life Museum}
    - {say: "What are the others?", does: list, never_says: Fenland Life Museum}

  A wish that cannot be checked leaves the search:
    - {say: "We're in town with two kids, what is there to do?", domain: attraction}

  Either of two price ranges:
    - say: cheap or moderate hotel with internet
      constraints: {hotel: [{field: pricerange, one_of: [cheap, moderate]}, {field: internet}]}

  What comes before a wish is not one:
    - {say: "My meeting's in the west but I want a hotel in the centre.", state: {hotel: {area: centre}}}

  What need not be is no wish:
    - say: It doesn't have to be in the centre, I just want good Chinese food.
      constraints: {restaurant: [{field: food, one_of: [chinese]}]}

  A diet beside a cuisine is the flag:
    - say: What's a good French place with a vegetarian menu?
      state: {restaurant: {food: french, vegetarian: yes}}

  A bound that comes after its number:
    - say: A hotel in the east. Three stars at most, I only need a bed.
      constraints: {hotel: [{field: area}, {field: stars, max: 3}]}

  Thrift is the cheapest, and not what is free:
    - {say: "dinner that won't break the bank, north side", state: {restaurant: {main_course_price: null}}, does: offer}

  To fancy something is no price:
    - {say: "Fancy going to the pictures, where's good?", state: {attraction: {type: cinema, pricerange: null}}}

  A time with no day is on the day of the outing:
    - say: What museums are open tomorrow?
    - {say: "What about a church that's open at 11am?", says: Tuesday 4 May}
    - {say: "Is there a museum open in an hour?", says: Monday 3 May}
