"""Other people's figures, quoted as published."""

# Peng et al. (2020), Table 1: BLEU and entity recall.
TABLE_1_DOMAINS = ("restaurant", "hotel", "train", "attraction", "taxi", "general")
TABLE_1 = {
    "Universal teacher": ((16.5, 69.9), (14.1, 52.5), (22.3, 63.2), (13.1, 59.0), (15.7, 48.0), (19.8, None)),
    "Individual teachers": (
        (20.5, 68.6),
        (16.4, 56.4),
        (23.1, 60.3),
        (16.6, 67.7),
        (17.7, 86.7),
        (23.0, None),
    ),
    "HRED": ((17.1, 54.8), (15.0, 45.0), (17.2, 47.3), (16.8, 71.8), (15.5, 76.6), (22.7, None)),
    "HRED-MTSS": ((18.1, 50.9), (16.5, 45.9), (19.9, 56.2), (16.3, 66.8), (16.4, 64.9), (19.9, None)),
}

# Table 2: training and test turns.
TABLE_2 = {
    "restaurant": (13471, 1571),
    "hotel": (12943, 1506),
    "train": (10612, 1735),
    "attraction": (7054, 1061),
    "taxi": (2996, 419),
    "hospital": (593, 0),
    "police": (463, 4),
    "general": (8646, 1072),
}

# Tables 3 and 5: Inform, Success and BLEU.
TABLE_3 = {
    "Seq2Seq": (65.7, 44.4, 16.7),
    "Seq2Seq + manual states": (75.4, 62.8, 17.8),
    "HRED": (70.7, 60.9, 17.5),
    "Text only": (72.2, 63.4, 18.3),
    "Policy only": (74.6, 63.2, 18.3),
    "HRED-MTSS": (77.5, 64.9, 18.7),
}

# Table 4: Inform and Success.
TABLE_4_DOMAINS = ("restaurant", "hotel", "train", "attraction")
TABLE_4 = {"HRED-MTSS": ((87.4, 81.2), (86.8, 81.5), (85.1, 83.4), (86.6, 74.5))}

# Tables 2 and 3 of the MDN paper: BLEU, F1, then each domain's F1.
MDN = {
    "smd": {
        "Mem2Seq": (12.6, 33.4, 20.0, 32.8, 49.3),
        "KB-retriever": (13.9, 53.7, 54.5, 52.2, 55.6),
        "GLMP": (13.9, 60.7, 54.6, 56.5, 72.5),
        "DF-Net": (15.2, 60.0, 56.5, 52.8, 72.6),
        "MDN": (16.0, 61.2, 55.1, 56.6, 75.6),
    },
    "multiwoz": {
        "Mem2Seq": (6.6, 21.6, 22.4, 22.0, 21.0),
        "GLMP": (6.9, 32.4, 38.4, 24.4, 28.1),
        "DF-Net": (7.8, 34.2, 37.4, 40.3, 30.4),
        "MDN": (8.9, 34.2, 34.5, 35.4, 33.8),
    },
}

# The MultiWOZ leaderboard, under the standardised evaluator: Inform, Success and BLEU.
LEADERBOARD = {
    "ubar": (83.4, 70.3, 17.6),
    "pptod": (83.1, 72.7, 18.2),
    "galaxy-e2e": (85.4, 75.7, 19.6),
    "hdsa": (87.9, 79.4, 20.7),
    "human": (93.7, 90.9, None),
}
COMBINED_SCORES = {"LABES": 82.2, "MinTL": 89.0, "UBAR": 94.4, "GALAXY": 100.2, "DiactTOD": 104.4}
JOINT_GOAL_ACCURACIES = {"TRADE": 46.0, "LABES": 51.5, "TripPy": 55.3}
