"""Correcting speakers in a real browser."""

import pytest
from playwright.sync_api import expect

from rolecall.events import encode_event
from tests.streams.web.harness import edit, event, separate, show, speaker_row
from tests.support import MEETING, utterances_of


@pytest.fixture
def open_show(page, monitor, talk):
    monitor.say(*show(talk), event("close", talk))
    page.goto(monitor.url_of(talk))
    return monitor.view(talk, lambda view: view["revision"])


@pytest.fixture
def open_meeting(page, monitor, talk):
    monitor.process.stdin.writelines(encode_event(said) + b"\n" for said in utterances_of(MEETING, talk))
    monitor.say(event("close", talk))
    page.goto(monitor.url_of(talk))
    return monitor.view(talk, lambda view: view["revision"])


def role_of(page, label):
    return speaker_row(page, label).locator("td").first


def test_a_name_a_role_and_a_merge_stick(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:100])
    page.goto(monitor.url_of(talk))
    edit(page, "SPEAKER_01", name="The Governor", role="guest")
    edit(page, "SPEAKER_03", same_as="SPEAKER_01")
    expect(page.locator(".lane")).to_have_count(4)

    monitor.say(*lines[100:], event("close", talk))
    page.reload()

    expect(page.locator(".state")).to_have_text("Closed")
    row = speaker_row(page, "The Governor")
    expect(row).to_contain_text("SPEAKER_01 + SPEAKER_03")
    expect(row.locator("td").first).to_have_text("Gueststated")
    expect(page.locator(".line.guest .who", has_text="The Governor")).to_have_count(2)

    separate(page, "SPEAKER_03")
    expect(page.locator(".who", has_text="The Governor")).to_have_count(1)


def test_a_stated_role_can_be_withdrawn(page, monitor, talk):
    monitor.say(*show(talk), event("close", talk))
    page.goto(monitor.url_of(talk))
    role = speaker_row(page, "SPEAKER_01").locator("td").first
    edit(page, "SPEAKER_01", role="host")
    expect(role).to_have_text("Hoststated")

    edit(page, "SPEAKER_01", role="")

    expect(role).to_contain_text("Soundbite")
    expect(role).not_to_contain_text("stated")


def test_a_name_and_a_role_saved_with_a_merge_go_back_to_their_own_speaker(page, open_show):
    edit(page, "SPEAKER_02", name="Ada", role="host")
    expect(role_of(page, "Ada")).to_have_text("Hoststated")
    edit(page, "SPEAKER_04", name="Bob", role="soundbite", same_as="SPEAKER_02")
    expect(speaker_row(page, "SPEAKER_02 + SPEAKER_04")).to_be_visible()

    separate(page, "SPEAKER_04")

    for label, name, role in [("SPEAKER_02", "Ada", "Hoststated"), ("SPEAKER_04", "Bob", "Soundbitestated")]:
        expect(speaker_row(page, label).locator(".name")).to_have_text(name)
        expect(role_of(page, label)).to_have_text(role)


def test_a_name_and_a_role_that_came_with_a_merge_can_be_withdrawn(page, open_show):
    found = next(speaker["name"] for speaker in open_show["speakers"] if speaker["speaker"] == "SPEAKER_00")
    edit(page, "SPEAKER_01", name="Bob", role="soundbite")
    expect(speaker_row(page, "Bob")).to_be_visible()
    edit(page, "SPEAKER_01", same_as="SPEAKER_00")
    expect(speaker_row(page, "SPEAKER_00 + SPEAKER_01").locator(".name")).to_have_text("Bob")

    edit(page, "SPEAKER_00", name="", role="")

    expect(speaker_row(page, "SPEAKER_00").locator(".name")).to_have_text(found)
    expect(role_of(page, "SPEAKER_00")).to_contain_text("Host")
    expect(role_of(page, "SPEAKER_00")).to_contain_text("sure")


def test_a_separated_speaker_keeps_whoever_was_merged_into_them(page, open_show):
    edit(page, "SPEAKER_01", same_as="SPEAKER_03")
    expect(speaker_row(page, "SPEAKER_03 + SPEAKER_01")).to_be_visible()
    edit(page, "SPEAKER_03", same_as="SPEAKER_06")
    expect(speaker_row(page, "SPEAKER_06 + SPEAKER_01 + SPEAKER_03")).to_be_visible()

    separate(page, "SPEAKER_03")

    expect(speaker_row(page, "SPEAKER_03 + SPEAKER_01")).to_be_visible()
    expect(speaker_row(page, "SPEAKER_06")).not_to_contain_text("+")


def test_a_guest_in_a_meeting_changes_one_row(page, open_meeting):
    roles = page.locator(".speakers .role")
    expect(roles).to_have_count(len(open_meeting["speakers"]))
    before = roles.all_text_contents()

    edit(page, page.locator(".speakers .name").last.text_content(), role="guest")

    expect(roles).to_have_text([*before[:-1], "Guest"])
    expect(page.locator(".facts-line")).to_contain_text("Meeting")


def test_the_dialog_says_what_a_role_does_to_the_others(page, open_meeting):
    leader = page.locator(".leading bdi").text_content()
    page.get_by_role("button", name="Edit").last.click()
    follows = page.locator("dialog").get_by_role("status")
    for role, words in [("host", "This makes it a show"), ("leader", f"{leader} becomes a participant.")]:
        page.get_by_label("Role", exact=True).select_option(role)
        expect(follows).to_contain_text(words)

    page.get_by_role("button", name="Save").click()

    expect(role_of(page, leader)).to_have_text("Participant99% sure")
