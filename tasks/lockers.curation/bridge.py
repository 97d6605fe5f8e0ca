"""What each API means in the source: a function with its name takes and returns what the API does."""

from lockers import Lockers

# The model has a flag for each locker, and the source a heap. Each side keeps its own, from earlier calls.
STATES = ["Hall"]


def create(size):
    return Lockers(size)


def isRented(hall, number):
    return number in hall


def rent(hall):
    return hall.rent(), hall


def release(hall, number):
    hall.release(number)
    return hall


def vacancies(hall):
    return hall.vacancies
