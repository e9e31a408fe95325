"""Everyday tables from many fields: 25 of one population and 25 with planted groups.

Find clusters must never be tuned to them.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax


def correlated(rng, rows, columns, r=0.0):
    return r**0.5 * rng.normal(size=(rows, 1)) + (1 - r) ** 0.5 * rng.normal(size=(rows, columns))


def table(values, names, decimals=0):  # names: a word per column, or one prefix to number
    names = names.split() if " " in names else [f"{names}_{i + 1}" for i in range(values.shape[1])]
    return pd.DataFrame(values, columns=names).round(decimals)


def gaps(rng, frame, share):
    return frame.mask(rng.random(frame.shape) < share)


def yes_no(rng, chances, names):
    return table(np.where(rng.random(chances.shape) < chances, "yes", "no"), names)


def groups(rng, sizes, centres, spread=1, r=0.0):
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = np.asarray(centres, dtype=float)
    noise = correlated(rng, len(labels), centres.shape[1], r)
    return centres[labels] + np.broadcast_to(spread, centres.shape)[labels] * noise, labels


def profiles(count, columns):  # fixed patterns of +1 and -1, the same for every seed
    return np.random.default_rng(0).choice([-1, 1], (count, columns))


def birth_weights(rng, rows):
    return table(rng.normal(3400, 480, (rows, 1)), "weight_g", -1)


def commute_times(rng, rows):
    return table(5 * np.ceil(rng.gamma(3, 9, (rows, 1)) / 5), "minutes")


def exam_marks(rng, rows):
    return table((76 + 14 * correlated(rng, rows, 3, 0.6)).clip(0, 100), "maths reading writing")


def health_checkup(rng, rows):
    values = [122, 78, 26, 95, 190] * np.exp(0.13 * correlated(rng, rows, 5, 0.3))
    return gaps(rng, table(values, "systolic diastolic bmi glucose cholesterol"), 0.05)


def house_sales(rng, rows):
    values = [310000, 120, 3, 1.6] * np.exp([0.45, 0.35, 0.3, 0.35] * correlated(rng, rows, 4, 0.6))
    return table(values, "price area_m2 bedrooms bathrooms").round({"price": -3})


def course_feedback(rng, rows):
    return gaps(rng, table((3.7 + correlated(rng, rows, 12, 0.45)).clip(1, 5), "question"), 0.03)


def personality_items(rng, rows):
    traits = np.hstack([correlated(rng, rows, 10, 0.35) for _ in range(5)])
    return table((4 + 1.4 * traits * profiles(1, 50)).clip(1, 7), "item")


def stock_returns(rng, rows):
    return table(correlated(rng, rows, 8, 0.4) / rng.gamma(3, 1 / 3, (rows, 1)) ** 0.5, "stock", 2)


def machined_parts(rng, rows):
    return table([25, 12, 4] + 0.015 * correlated(rng, rows, 3, 0.2), "length width bore", 2)


def well_water(rng, rows):
    values = [2, 1, 8, 30] * np.exp(0.9 * correlated(rng, rows, 4, 0.35))
    return table(values.clip(0.3), "arsenic lead copper zinc", 1)  # detection limit


def trout_sizes(rng, rows):
    length = rng.gamma(18, 1.6, rows)
    return table(np.c_[length, 0.01 * length**3 * rng.lognormal(0, 0.1, rows)], "cm grams", 1)


def page_activity(rng, rows):
    return table(rng.poisson(rng.gamma(3, 1, (rows, 1)) * [12, 3, 0.6]), "views clicks shares")


def soil_texture(rng, rows):
    return table(100 * rng.dirichlet([9, 7, 4], rows), "sand silt clay", 1)


def staff_records(rng, rows):
    values = [39, 52000, 5] * np.exp([0.2, 0.3, 0.7] * correlated(rng, rows, 3, 0.4))
    return table(values, "age salary tenure").assign(site=rng.choice(["east", "west", "hq"], rows))


def tissue_expression(rng, rows):
    return table(np.linspace(5, 12, 100) + 0.6 * correlated(rng, rows, 100, 0.15), "gene", 2)


def wheat_spectra(rng, rows):
    bands = np.exp(-(((np.arange(60) - np.c_[[10, 28, 47]]) / 9) ** 2))
    return table(rng.normal(rng.normal(0.6, 0.07, (rows, 3)) @ bands, 0.003), "band", 4)


def household_checklist(rng, rows):
    return yes_no(rng, np.tile(np.linspace(0.1, 0.8, 10), (rows, 1)), "owns")


def street_poll(rng, rows):
    answers = rng.choice(["agree", "unsure", "disagree"], (rows, 6), p=[0.5, 0.15, 0.35])
    return gaps(rng, table(answers, "statement"), 0.04)


def reaction_times(rng, rows):
    values = 380 + 40 * correlated(rng, rows, 2, 0.6) + rng.exponential(70, (rows, 2))
    return table(values, "congruent_ms incongruent_ms")


def weather_readings(rng, rows):
    values = np.c_[rng.normal(16, 4, rows), 100 * rng.beta(7, 3, rows), 18 * rng.weibull(2, rows)]
    return table(values, "celsius humidity wind_kmh", 1)


def insurance_claims(rng, rows):
    frame = table([1800, 14] * rng.lognormal(0, [1.2, 0.6], (rows, 2)), "amount days_open")
    return frame.assign(online=rng.choice(["yes", "no"], rows, p=[0.7, 0.3]))


def seedling_growth(rng, rows):
    return table(np.exp(1 + 0.3 * correlated(rng, rows, 6, 0.5)).cumsum(axis=1), "cm_week", 1)


def food_diary(rng, rows):
    grams = [80, 70, 250] * np.exp(0.3 * correlated(rng, rows, 3, 0.5))
    return table(np.c_[grams, grams @ [4, 9, 4]], "protein fat carbohydrate kcal")


def class_register(rng, rows):
    values = np.c_[np.arange(rows), rng.poisson(3, rows), 4 * rng.beta(7, 2.5, rows)]
    return table(values, "student_id absences gpa", 2).assign(year=2023)


def wellbeing_scales(rng, rows):
    scores = 21 * ndtr(0.55 * correlated(rng, rows, 4, 0.55) - 0.6)
    return gaps(rng, table(scores, "anxiety depression stress fatigue"), 0.12)


def geyser_waits(rng):
    values, labels = groups(rng, [100, 170], [[52], [84]], [[4], [5.5]])
    return table(values, "minutes"), labels


def seabird_species(rng):
    values, labels = groups(rng, [150, 70, 120], [[38, 18], [50, 19], [48, 13]], [1.8, 0.7], 0.4)
    return table(values, "bill_mm depth_mm", 1).assign(sex=rng.choice(["f", "m"], 340)), labels


def shopper_segments(rng):
    values, labels = groups(rng, [600, 250, 50], np.log([[20, 6], [150, 8], [90, 60]]), 0.28)
    return table(np.exp(values), "basket visits").assign(age=rng.integers(18, 80, 900)), labels


def tumour_subtypes(rng):
    values, labels = groups(rng, [30, 24, 18], 8 + 1.3 * profiles(3, 200) * (np.arange(200) < 50))
    return table(values, "gene", 2), labels


def voter_attitudes(rng):
    values, labels = groups(rng, [300, 220, 120], 3 + 1.2 * profiles(3, 20), 0.8, 0.15)
    return gaps(rng, table(values.clip(1, 5), "opinion"), 0.05), labels


def symptom_classes(rng):
    log_odds, labels = groups(rng, [250, 150, 100], 2.3 * profiles(3, 30), 0)
    return yes_no(rng, expit(log_odds), "symptom"), labels


def delivery_stops(rng):
    towns = np.mgrid[:8, :5].reshape(2, -1).T + 0.15 * np.sin(np.arange(80) ** 2).reshape(40, 2)
    values, labels = groups(rng, np.arange(30, 110, 2), towns, 0.1)
    return table([48, 9] + 0.2 * values, "latitude longitude", 4), labels


def spoken_commands(rng):
    values, labels = groups(rng, [50] * 100, 3 * profiles(100, 26))
    return table(values, "cepstrum", 2), labels


def blood_cells(rng):
    values, labels = groups(rng, [3000, 1400, 500, 100], 6 + 1.5 * np.eye(4, 6), 0.2, 0.3)
    return table(np.exp(values), "marker"), labels


def motor_vibration(rng):
    values, labels = groups(rng, [700, 200, 100], 20 + 12 * np.eye(3, 5), 0)
    return table(values + rng.standard_t(4, values.shape), "sensor", 1), labels


def coin_weights(rng):
    coins = [[3.92, 21.25], [4.1, 19.75], [5.74, 22.25], [7.5, 23.25], [7.8, 24.25]]
    values, labels = groups(rng, [120, 90, 80, 60, 40], coins, [0.05, 0.12])
    return table(values, "grams diameter_mm", 2), labels


def rare_disorder(rng):
    values, labels = groups(rng, [1470, 30], [[3, 4, 2, 5], [5.5, 6, 2, 5]], 0.35, 0.2)
    return table(np.exp(values), "alt ferritin urea sodium", 1), labels


def wine_cultivars(rng):
    values, labels = groups(rng, [60, 70, 48], 0.35 * profiles(3, 13), 0.15, 0.2)
    return gaps(rng, table(np.geomspace(0.5, 700, 13) * np.exp(values), "assay", 2), 0.08), labels


def news_topics(rng):
    log_rates, labels = groups(rng, [120, 100, 80, 60, 40], profiles(5, 120) - 0.7, 0.4, 0.5)
    return table(rng.poisson(np.exp(log_rates)), "word"), labels


def pottery_sources(rng):
    values, labels = groups(rng, [25, 20, 15], np.eye(3, 5) + np.array([3, 2, 1, 0.5, 0]), 0.12)
    return table(100 * softmax(values, axis=1), "silica alumina iron lime potash", 1), labels


def crab_forms(rng):
    values, labels = groups(rng, [100, 100], np.log([[15, 32, 14], [15, 38, 12]]), 0.2, 0.985)
    return table(np.exp(values), "front_mm carapace_mm depth_mm", 1), labels


def filling_lines(rng):
    values, labels = groups(rng, [400, 150], [[500, 30, 4], [516, 42, 4]], [[0.7], [3]])
    return table(values, "fill_ml torque gauge", 1).assign(serial=np.arange(550)), labels


def phone_plans(rng):
    values, labels = groups(rng, [400, 300, 200], [[6, 0.5], [4, 3], [3, 0]], 0.3)
    plan = np.where(rng.random(900) < np.take([0.8, 0.9, 0.1], labels), "contract", "prepaid")
    return table(np.exp(values), "minutes gigabytes", 1).assign(plan=plan), labels


def mushroom_traits(rng):
    scores, labels = groups(rng, [300, 200, 200, 100], 2 * profiles(4, 72))
    colours = np.take(["white", "brown", "red"], scores.reshape(800, 24, 3).argmax(axis=2))
    return gaps(rng, table(colours, "part"), 0.05), labels


def meter_profiles(rng):
    peaks = 1.4 * np.exp(-(((np.arange(24) - np.c_[[7, 13, 19, 22]]) / 2.5) ** 2))
    values, labels = groups(rng, [200, 120, 350, 80], peaks - 1, 0.35, 0.5)
    return table(np.exp(values), "kwh_hour", 2), labels


def student_tracks(rng):
    values, labels = groups(rng, [90, 70, 30], [[92, 90, 55], [52, 58, 90], [40, 35, 42]], 7, 0.3)
    return table(values.clip(0, 100), "maths physics history"), labels


def fitness_survey(rng):
    values, labels = groups(rng, [260, 140], [[78, 30], [52, 58]], [6, 5])
    hobbies = yes_no(rng, np.full((400, 12), 0.3), "hobby")
    return table(values, "resting_pulse vo2max").join(hobbies), labels


def company_accounts(rng):
    values, labels = groups(rng, [200, 150, 100], [[5, 20], [28, 25], [12, 70]], [3, 6])
    ledger = table(np.exp(7 + correlated(rng, 450, 15, 0.4)), "ledger")
    return table(values, "margin_pct debt_pct", 1).join(ledger), labels


def recovery_courses(rng):
    courses = np.linspace([75, 75, 30], [75, 15, 20], 6).T
    values, labels = groups(rng, [45, 80, 55], courses, 7, 0.4)
    return gaps(rng, table(values.clip(0, 100), "pain_visit"), 0.08), labels


def taxi_trips(rng):
    values, labels = groups(rng, [1800, 200], np.log([[2.5, 11], [28, 55]]), [[0.45], [0.1]], 0.8)
    return table(np.exp(values), "km fare", 1).assign(riders=1 + rng.poisson(0.6, 2000)), labels


# fmt: off
ONE_POPULATION = (
    birth_weights, commute_times, exam_marks, health_checkup, house_sales, course_feedback,
    personality_items, stock_returns, machined_parts, well_water, trout_sizes, page_activity,
    soil_texture, staff_records, tissue_expression, wheat_spectra, household_checklist, street_poll,
    reaction_times, weather_readings, insurance_claims, seedling_growth, food_diary, class_register,
    wellbeing_scales,
)
PLANTED = (
    geyser_waits, seabird_species, shopper_segments, tumour_subtypes, voter_attitudes,
    symptom_classes, delivery_stops, spoken_commands, blood_cells, motor_vibration, coin_weights,
    rare_disorder, wine_cultivars, news_topics, pottery_sources, crab_forms, filling_lines,
    phone_plans, mushroom_traits, meter_profiles, student_tracks, fitness_survey, company_accounts,
    recovery_courses, taxi_trips,
)
# fmt: on
